// The potential of a Gaussian charge in open space, on a grid that is spread over MPI ranks.
//
//     mpirun -n 4 gpuconv-distributed-poisson [CELLS]

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/mpi.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <iostream>
#include <numbers>
#include <vector>

namespace gc = gpuconv;

namespace {

using std::numbers::pi;

constexpr double sigma = 0.05;

double gaussianDensity(double r) {
    return std::exp(-r * r / (2 * sigma * sigma)) / std::pow(2 * pi * sigma * sigma, 1.5);
}

double gaussianPotential(double r) {
    return r > 0 ? std::erf(r / (sigma * std::numbers::sqrt2)) / (4 * pi * r)
                 : 1 / (std::pow(2 * pi, 1.5) * sigma);
}

/// A function of the distance from the point (centre, centre, centre), on a slab of n^3 points 1 / n apart.
std::vector<float> sample(int n, gc::Slab slab, double centre, const auto& function) {
    std::vector<float> values;
    for (std::int64_t z = slab.first; z < slab.first + slab.count; ++z) {
        for (int y = 0; y < n; ++y) {
            for (int x = 0; x < n; ++x) {
                values.push_back(
                    static_cast<float>(function(std::hypot(x - centre, y - centre, z - centre) / n)));
            }
        }
    }
    return values;
}

/// Solves on n^3 cells that fill the unit cube, and gives the relative L2 error. All ranks call it.
double solve(int n, bool reports) {
    const double h = 1.0 / n;

    // The shapes are those of the whole grid. The kernel is even along each axis, so one octant says it all.
    const auto spec = gc::ConvolutionSpec(gc::Type::Float32, {n, n, n}, {n, n, n})
                          .mode(gc::Mode::Same)
                          .lags(gc::Lags::NonNegative)
                          .parity(0, gc::Parity::Even)
                          .parity(1, gc::Parity::Even)
                          .parity(2, gc::Parity::Even)
                          .scale(h * h * h);
    const gc::Device device = gc::mpi::localDevice(MPI_COMM_WORLD);
    gc::mpi::DistributedConvolution conv(MPI_COMM_WORLD, device, spec);
    const gc::DistributionInfo& info = conv.info();

    // Each rank makes only its own slabs. At r = 0 the kernel takes its mean over the cell.
    const auto green = [h](double r) { return (r > 0 ? 1 / r : 2.38008 / h) / (4 * pi); };
    const double middle = (n - 1) / 2.0;
    const std::vector<float> density = sample(n, info.input, middle, gaussianDensity);
    std::vector<float> potential(density.size());
    conv.setKernel(sample(n, info.kernel, 0, green)).apply(density, potential);

    const std::vector<float> exact = sample(n, info.output, middle, gaussianPotential);
    std::array<double, 2> squares{};
    for (std::size_t i = 0; i < exact.size(); ++i) {
        squares[0] += std::pow(potential[i] - exact[i], 2);
        squares[1] += std::pow(exact[i], 2);
    }
    MPI_Allreduce(MPI_IN_PLACE, squares.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (reports) {
        std::cout << "Rank 0 has " << info.input.count << " of " << n << " planes on " << device.info().name
                  << ", and sends " << info.sentBytes << " bytes.\n";
    }
    return std::sqrt(squares[0] / squares[1]);
}

int run(std::string_view cells, bool reports) {
    int n = 0;
    const auto [end, status] = std::from_chars(cells.begin(), cells.end(), n);
    if (status != std::errc() || end != cells.end() || n < 16) {
        if (reports) {
            std::cerr << "usage: mpirun -n RANKS gpuconv-distributed-poisson [CELLS]\nCELLS is the side of "
                         "the grid: at least 16, and by default 64.\n";
        }
        return 2;
    }

    // The method is of second order: 7.2e-3 at 16 cells, 2.1e-3 at 32 and 5.6e-4 at 64. Float adds a little.
    const double error = solve(n, reports);
    const bool isRight = error < 2.5 / n / n + 1e-6;
    if (reports) {
        std::cout << n << "^3 cells: relative error " << error << (isRight ? ", right\n" : ", WRONG\n");
    }
    return isRight ? 0 : 1;
}

} // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    int status = 1;
    try {
        status = run(argc == 1 ? "64" : argc == 2 ? argv[1] : "", rank == 0);
    } catch (const gc::Error& error) {
        // Every rank gets the same one.
        if (rank == 0) {
            std::cerr << error.what() << '\n';
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_Finalize();
    return status;
}
