// Times distributed plans, and counts what each rank sends and holds. It prints CSV.

#include "grid_rows.hpp"
#include "timing.hpp"

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/mpi.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace gpuconv::bench {
namespace {

/// Random values that follow from their place in the whole array. A complex one is two.
struct Noise {
    Noise(const Shape& shape, Type type, int axis)
        : outer(std::reduce(shape.begin(), shape.begin() + axis, std::int64_t{1}, std::multiplies())),
          rows(shape[axis]),
          inner(std::reduce(shape.begin() + axis + 1, shape.end(), sizeOf(type) / 4, std::multiplies())) {}

    template <class Visit>
    void forEachPlace(Slab slab, const Visit& visit) const {
        for (std::int64_t o = 0; o < outer; ++o) {
            for (std::int64_t i = 0; i < slab.count * inner; ++i) {
                visit(o * slab.count * inner + i, (o * rows + slab.first) * inner + i);
            }
        }
    }

    Buffer on(const Device& device, Slab slab, std::uint64_t seed) const {
        std::vector<float> values(std::max<std::int64_t>(outer * slab.count * inner, 2));
        forEachPlace(slab, [&](std::int64_t own, std::int64_t inWhole) {
            const std::uint64_t bits = (inWhole + (seed << 40)) * 0x9E3779B97F4A7C15;
            values[own] = static_cast<float>(
                              static_cast<std::int32_t>((bits ^ (bits >> 31)) * 0xBF58476D1CE4E5B9 >> 32)) *
                          0x1p-31F;
        });
        return {device, values};
    }

    std::int64_t outer;
    std::int64_t rows;
    std::int64_t inner;
};

double overRanks(double own, MPI_Op operation) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
    return own;
}

void measureRow(const GridRow& row, const Device& device, const DistributionOptions& options, int rank,
                int ranks) {
    mpi::DistributedConvolution plan(MPI_COMM_WORLD, device, row.spec, options);
    const DistributionInfo& info = plan.info();
    const Noise samples(row.input, row.type, info.axis);
    const Noise taps(row.kernel, row.type, info.axis);
    const auto typed = [&](const View& view) { return view.as(row.type); };

    Buffer kernel = taps.on(device, info.kernel, 1);
    Buffer input = samples.on(device, info.input, 2);
    Buffer output(device, Type::Float32, input.size());
    const Stopwatch stopwatch = [&](const Work& work) {
        MPI_Barrier(MPI_COMM_WORLD);
        return overRanks(hostMilliseconds([&] {
                             work();
                             device.synchronize();
                         }),
                         MPI_MAX);
    };
    const double prepareTime = stopwatch([&] { plan.setKernel(typed(kernel)); });
    const Work apply = [&] { plan.apply(typed(input), typed(output)); };
    stopwatch(apply);
    const double time = medianMilliseconds(stopwatch, apply, 400);

    // Each rank checks its slab against the plan of one device.
    Convolution single(device, row.spec);
    Buffer whole = samples.on(device, {0, samples.rows}, 2);
    Buffer wholeResult(device, Type::Float32, whole.size());
    single.setKernel(typed(taps.on(device, {0, taps.rows}, 1)));
    const Work applySingle = [&] { single.apply(typed(whole), typed(wholeResult)); };
    stopwatch(applySingle);
    const std::string singleTime =
        ranks == 1 ? fmt::format("{:.4f}", medianMilliseconds(stopwatch, applySingle, 400)) : "";

    const std::vector<float> actual = output.read<float>();
    const std::vector<float> expected = wholeResult.read<float>();
    double squaredError = 0;
    double squaredNorm = 0;
    samples.forEachPlace(info.output, [&](std::int64_t own, std::int64_t inWhole) {
        squaredError += std::pow(actual[own] - expected[inWhole], 2);
        squaredNorm += std::pow(expected[inWhole], 2);
    });
    const double error = std::sqrt(overRanks(squaredError, MPI_SUM) / overRanks(squaredNorm, MPI_SUM));
    if (!(error < 2e-6)) {
        throw std::runtime_error(fmt::format("{} is off by {:.1e}", row.name, error));
    }

    const auto most = [](std::int64_t own) {
        return static_cast<std::int64_t>(overRanks(static_cast<double>(own), MPI_MAX));
    };
    const std::string line =
        fmt::format("{},{},{},{},{:.4f},{},{:.2f},{},{},{},{},{:.1e}\n", row.name, whole.size() * 4, ranks,
                    info.transfer == Transfer::Direct ? "direct" : "staged", time, singleTime, prepareTime,
                    info.allToAlls, most(info.sentBytes),
                    most(info.deviceBytes + 4 * (input.size() + output.size() + kernel.size())),
                    most(info.stagingBytes), error);
    if (rank == 0) {
        fmt::print("{}", line);
        std::fflush(stdout);
    }
}

int run(int argc, char** argv) {
    CLI::App app("Times distributed plans, and counts what each rank sends and holds");
    std::int64_t side = 512;
    std::vector<std::size_t> ids{1, 2, 3, 4, 5, 6};
    DistributionOptions options;
    app.add_option("--side", side, "Of the cubes")->check(CLI::Range(4, 1 << 14))->capture_default_str();
    app.add_option("--rows", ids, "Such as 1,4")->delimiter(',')->check(CLI::Range(1, 6));
    app.add_option_function<int>(
        "--pieces", [&](int pieces) { options.pieces(pieces); }, "Of each all-to-all");
    app.add_flag_callback(
        "--staged", [&] { options.transfer(Transfer::Staged); }, "Go through the host, even if MPI need not");
    CLI11_PARSE(app, argc, argv);

    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) {
        fmt::print("problem,input_bytes,ranks,transfer,apply_ms,convolution_ms,set_kernel_ms,all_to_alls,"
                   "sent_bytes,peak_bytes,staging_bytes,error\n");
    }
    const Device device = mpi::localDevice(MPI_COMM_WORLD);
    for (const std::size_t id : ids) {
        measureRow(gridRows(side)[id - 1], device, options, rank, ranks);
    }
    return 0;
}

} // namespace
} // namespace gpuconv::bench

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int status = 1;
    try {
        status = gpuconv::bench::run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "gpuconv-bench-mpi: %s\n", error.what());
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return status;
}
