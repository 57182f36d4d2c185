#pragma once

#include <gpuconv/apply_options.hpp>
#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/device.hpp>
#include <gpuconv/distribution.hpp>
#include <gpuconv/fft.hpp>
#include <gpuconv/view.hpp>

#include <mpi.h>

#include <memory>
#include <utility>
#include <vector>

/// Plans whose arrays are spread over MPI ranks. Link to `gpuconv::mpi`.
///
/// A spec has the shapes of the whole arrays, and the strides of this rank's slabs. The arrays are cut along
/// the first convolved axis, and each call takes this rank's slabs. The view of an empty slab is ignored.
///
/// All but `info` is collective, may block, and is not thread-safe. If a call fails on one rank, it throws
/// the same `Error` on all.
namespace gpuconv::mpi {

/// A device like that of `Device::open()`. The ranks of a node take the node's devices in turn, unless
/// `GPUCONV_DEVICE` gives a number. A rank opens no other device, unless its own is busy. As after
/// `cudaSetDevice`, the device stays open, and current on this thread.
GPUCONV_MPI_API Device localDevice(MPI_Comm comm);

class GPUCONV_MPI_API DistributedConvolution {
public:
    /// It works on a duplicate of the communicator.
    DistributedConvolution(MPI_Comm comm, const Device& device, const ConvolutionSpec& spec,
                           const DistributionOptions& options = {});

    DistributedConvolution(DistributedConvolution&& other) noexcept;
    DistributedConvolution& operator=(DistributedConvolution&& other) noexcept;
    ~DistributedConvolution();

    /// As in `Convolution`, with this rank's slab of the taps.
    DistributedConvolution& setKernel(const ConstView& taps) &;
    DistributedConvolution& setKernel(const ConstView& taps, const Stream& stream) &;
    DistributedConvolution& setKernel(const std::vector<ConstView>& entries) &;
    DistributedConvolution& setKernel(const std::vector<ConstView>& entries, const Stream& stream) &;

    /// As in `Convolution`, but the options have no batch and no workspace.
    void apply(const ConstView& input, const View& output, const ApplyOptions& options = {});
    void apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
               const ApplyOptions& options = {});

    const DistributionInfo& info() const&;
    DistributionInfo info() const&& { return info(); }

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    DistributedConvolution setKernel(const ConstView& taps) && { return std::move(setKernel(taps)); }
    DistributedConvolution setKernel(const ConstView& taps, const Stream& stream) && {
        return std::move(setKernel(taps, stream));
    }
    DistributedConvolution setKernel(const std::vector<ConstView>& entries) && {
        return std::move(setKernel(entries));
    }
    DistributedConvolution setKernel(const std::vector<ConstView>& entries, const Stream& stream) && {
        return std::move(setKernel(entries, stream));
    }

private:
    struct State;

    State& state() const;

    std::unique_ptr<State> state_;
};

/// A Fourier transform. Its spectrum is in natural order, and in slabs of the same axis as its samples.
class GPUCONV_MPI_API DistributedFft {
public:
    DistributedFft(MPI_Comm comm, const Device& device, const FftSpec& spec,
                   const DistributionOptions& options = {});

    DistributedFft(DistributedFft&& other) noexcept;
    DistributedFft& operator=(DistributedFft&& other) noexcept;
    ~DistributedFft();

    void apply(const ConstView& input, const View& output, const ApplyOptions& options = {});
    void apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
               const ApplyOptions& options = {});

    const DistributionInfo& info() const&;
    DistributionInfo info() const&& { return info(); }

private:
    struct State;

    State& state() const;

    std::unique_ptr<State> state_;
};

} // namespace gpuconv::mpi
