// Runs rank 0 of many on its own, with no messages. That gives its time in kernels, and its counts of bytes,
// for a model of more GPUs than there are. Its results mean nothing. It prints CSV.

#include "distributed/plan.hpp"
#include "grid_rows.hpp"
#include "timing.hpp"

#include <gpuconv/buffer.hpp>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <numeric>

namespace gpuconv::bench {
namespace {

/// The other ranks agree with everything, and send nothing.
class SilentNetwork final : public distributed::Network {
public:
    explicit SilentNetwork(int ranks) : ranks_(ranks) {}

    int rank() const override { return 0; }
    int size() const override { return ranks_; }
    bool reaches(std::string_view /*backendName*/) const override { return true; }

    std::vector<std::int64_t> gather(std::int64_t own) override {
        std::vector<std::int64_t> all(ranks_, own);
        return all;
    }
    std::int64_t least(std::int64_t own) override { return own; }
    std::string broadcast(std::string text, int /*root*/) override { return text; }
    void exchange(std::span<const Parcel> /*sends*/, std::span<const Parcel> /*receives*/) override {}

private:
    int ranks_;
};

void measureAlone(const GridRow& row, const Device& device, int ranks, const DistributionOptions& options,
                  bool describes) {
    distributed::Plan plan(std::make_unique<SilentNetwork>(ranks), device, row.spec, options);
    const DistributionInfo& info = plan.info();
    if (describes) {
        fmt::print("{}\n{}\n", row.name, info.description);
        return;
    }
    const auto elementsOf = [&](const Shape& shape, std::int64_t rows) {
        return std::reduce(shape.begin(), shape.end(), rows, std::multiplies()) / shape[info.axis];
    };
    const Buffer kernel(device, row.type, elementsOf(row.kernel, info.kernel.count));
    const Buffer input(device, row.type, elementsOf(row.input, info.input.count));
    const Buffer output(device, row.type, input.size());

    plan.setKernel(std::array<ConstView, 1>{kernel}, std::nullopt);
    const Work apply = [&] {
        plan.apply(std::array<ConstView, 1>{input}, std::array<ConstView, 1>{output}, {});
        device.synchronize();
    };
    apply();
    fmt::print("{},{},{},{},{:.4f},{},{}\n", row.name,
               elementsOf(row.input, row.input[info.axis]) * sizeOf(row.type), ranks, info.pieces,
               medianMilliseconds(hostMilliseconds, apply, 300), info.sentBytes,
               info.deviceBytes + (kernel.size() + 2 * input.size()) * sizeOf(row.type));
    std::fflush(stdout);
}

int run(int argc, char** argv) {
    CLI::App app("Times one rank of many on its own, with no messages");
    std::int64_t side = 2048;
    std::vector<std::size_t> ids{1, 2};
    std::vector<int> sizes{8, 16, 32, 64, 128, 256, 512};
    DistributionOptions options;
    bool describes = false;
    app.add_option("--side", side, "Of the cubes")->check(CLI::Range(4, 1 << 14))->capture_default_str();
    app.add_option("--rows", ids, "Such as 1,4")->delimiter(',')->check(CLI::Range(1, 6));
    app.add_option("--ranks", sizes, "Such as 8,64")->delimiter(',')->check(CLI::Range(1, 1 << 16));
    app.add_option_function<int>(
        "--pieces", [&](int pieces) { options.pieces(pieces); }, "Of each all-to-all");
    app.add_flag("--describe", describes, "Print the plans instead");
    CLI11_PARSE(app, argc, argv);

    const Device device = Device::open();
    fmt::print("problem,input_bytes,ranks,pieces,compute_ms,sent_bytes,peak_bytes\n");
    for (const std::size_t id : ids) {
        for (const int ranks : sizes) {
            measureAlone(gridRows(side)[id - 1], device, ranks, options, describes);
        }
    }
    return 0;
}

} // namespace
} // namespace gpuconv::bench

int main(int argc, char** argv) try {
    return gpuconv::bench::run(argc, argv);
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpuconv-bench-rank: %s\n", error.what());
    return 1;
}
