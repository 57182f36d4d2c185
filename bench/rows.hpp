#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace gpuconv::bench {

enum class Form {
    Circular, ///< A batch of inputs, and one circular kernel of their size.
    Open,     ///< A batch of inputs, and one kernel of 2n - 1 taps on each axis, in mode `Same`.
    Bank,     ///< One input, and a batch of circular kernels of its size.
};

/// One problem of the benchmark. All its arrays are dense.
struct Row {
    int id;
    Type type;
    Shape grid;         ///< The convolved axes of one item of the output.
    std::int64_t batch; ///< Items of the output.
    Form form;
    double target; ///< The aim for cuFFT's time over gpuconv's, on the CUDA back end.

    ConvolutionSpec spec() const;

    /// Such as "r32 1080x1920" or "r32 4096 open".
    std::string name() const;

    bool isComplex() const { return type == Type::ComplexFloat32 || type == Type::ComplexFloat64; }
    bool isDouble() const { return type == Type::Float64 || type == Type::ComplexFloat64; }

    /// The relative RMS error that gpuconv promises not to exceed.
    double errorBound() const { return isDouble() ? 2e-15 : 1e-6; }

    std::int64_t inputItems() const { return form == Form::Bank ? 1 : batch; }
    std::int64_t kernelItems() const { return form == Form::Bank ? batch : 1; }

    /// The extents of one kernel.
    Shape taps() const;

    /// The extents of a plain FFT pipeline's transform, and of its spectrum.
    Shape transformGrid() const;
    Shape spectrumGrid() const;

    /// Whole arrays, in elements.
    std::int64_t inputSize() const;
    std::int64_t kernelSize() const;
    std::int64_t outputSize() const;

    /// The size of one complex element of a spectrum.
    std::int64_t binBytes() const { return isDouble() ? 16 : 8; }

    /// The input, the output and the kernel's spectrum: what any method has to move.
    std::int64_t floorBytes() const;
};

/// In order of id.
const std::vector<Row>& rows();

std::int64_t volume(const Shape& shape);

} // namespace gpuconv::bench
