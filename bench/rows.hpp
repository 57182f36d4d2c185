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
    Tensor,   ///< One input of three channels, and a symmetric 3 x 3 matrix of kernels as in `Open`.
    Short,    ///< A batch of real inputs, and one kernel of `shortTaps`, in mode `Same`.
};

/// One problem of the benchmark. All its arrays are dense.
struct Row {
    int id;
    Type type;
    Shape grid;         ///< The convolved axes of one item of the output.
    std::int64_t batch; ///< Items of the output.
    Form form;
    double target; ///< The aim for the peer's time over gpuconv's, on the CUDA back end.
    Shape shortTaps = {};

    ConvolutionSpec spec() const;

    /// Smaller by about this factor: first the batch, down to one item, and then the longest axes.
    Row shrunk(std::int64_t factor) const;

    /// Such as "r32 1080x1920" or "r32 4096 open".
    std::string name() const;

    bool isComplex() const { return type == Type::ComplexFloat32 || type == Type::ComplexFloat64; }
    bool isDouble() const { return type == Type::Float64 || type == Type::ComplexFloat64; }

    bool isCircular() const { return form == Form::Circular || form == Form::Bank; }

    /// Whether a plain FFT pipeline pads each axis to twice its length.
    bool isPadded() const { return form == Form::Open || form == Form::Tensor; }

    /// The peers of the other rows are in python_peers.py.
    bool hasCufftPeer() const { return form != Form::Short; }

    /// The relative RMS error that gpuconv promises not to exceed.
    double errorBound() const { return isDouble() ? 2e-15 : 1e-6; }

    /// Here each channel, and each entry of a matrix, is an item.
    std::int64_t channels() const { return form == Form::Tensor ? 3 : 1; }
    std::int64_t inputItems() const { return form == Form::Bank ? 1 : outputItems(); }
    std::int64_t kernelItems() const {
        return form == Form::Bank ? batch : channels() * (channels() + 1) / 2;
    }
    std::int64_t outputItems() const { return batch * channels(); }

    /// The extents of one kernel, and its tap of lag 0.
    Shape taps() const;
    Shape origin() const;

    /// The extents of a plain FFT pipeline's transform, and of its spectrum.
    Shape transformGrid() const;
    Shape spectrumGrid() const;

    /// Whole arrays, in elements.
    std::int64_t inputSize() const;
    std::int64_t kernelSize() const;
    std::int64_t outputSize() const;

    /// The size of one complex element of a spectrum.
    std::int64_t binBytes() const { return isDouble() ? 16 : 8; }

    /// The input, the output and the kernel's spectrum, or a short one's taps: what any method has to move.
    std::int64_t floorBytes() const;
};

/// In order of id.
const std::vector<Row>& rows();

std::int64_t volume(const Shape& shape);

} // namespace gpuconv::bench
