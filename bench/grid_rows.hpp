#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <string>

namespace gpuconv::bench {

/// A problem of the distributed benchmarks. Its output has the shape of its input.
struct GridRow {
    std::string name;
    Type type;
    Shape input;
    Shape kernel;
    Mode mode;

    ConvolutionSpec spec{ConvolutionSpec(type, input, kernel).mode(mode)};
};

/// The cubes have the side n.
inline std::vector<GridRow> gridRows(std::int64_t n) {
    const std::int64_t m = n / 4;
    std::vector<GridRow> rows{
        {"r32 3D open even", Type::Float32, {n, n, n}, {n, n, n}, Mode::Same},
        {"r32 3D periodic", Type::Float32, {n, n, n}, {n, n, n}, Mode::Circular},
        {"r32 3D open 3x3 tensor",
         Type::Float32,
         {3, m, m, 2 * m},
         {6, 2 * m - 1, 2 * m - 1, 4 * m - 1},
         Mode::Same},
        {"c32 2D periodic", Type::ComplexFloat32, {16 * n, 16 * n}, {16 * n, 16 * n}, Mode::Circular},
        {"c32 1D periodic", Type::ComplexFloat32, {256 * n * n}, {256 * n * n}, Mode::Circular},
        {"r32 2D short kernel", Type::Float32, {32 * n, 16 * n}, {31, 31}, Mode::Same}};
    rows[0]
        .spec.lags(Lags::NonNegative)
        .parity(0, Parity::Even)
        .parity(1, Parity::Even)
        .parity(2, Parity::Even);
    rows[2].spec.matrix(Matrix::Symmetric);
    return rows;
}

} // namespace gpuconv::bench
