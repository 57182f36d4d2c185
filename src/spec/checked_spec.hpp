#pragma once

#include "fusion/problem/job.hpp"
#include "operations/signature.hpp"
#include "support/array_layout.hpp"

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/fft.hpp>

#include <optional>

namespace gpuconv {

/// With the workspace twice, the spectrum and the twiddles, these fill a launch's bindings.
inline constexpr int mostViews = 28;

/// A valid spec with its defaults filled in.
struct CheckedSpec {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    explicit CheckedSpec(const ConvolutionSpec& spec);
    explicit CheckedSpec(const FftSpec& spec);

    /// Throws `InvalidArgument` unless the grid is fixed.
    Shape spectrumShape() const;

    /// Takes the lags of a kernel that was prepared for another spec, or throws `InvalidArgument`.
    void fitTo(const CheckedSpec& owner);

    /// Throws `InvalidArgument` if there is none.
    CheckedSpec adjoint() const;

    ArrayLayout prepared; ///< What `setKernel` takes.
    ArrayLayout applied;  ///< What `apply` takes.
    ArrayLayout output;
    Shape inputShape; ///< As `onLoad` sees it, if there is one.
    Shape outputShape;

    Signature signature;

    fusion::Job job;
    fusion::Problem withAllLags; ///< Of a convolution.

    std::optional<std::int64_t> batch; ///< The extent of the first axis, if a call may shorten it.
    bool callerWorkspace = false;
    Effort effort = Effort::Estimate;

    bool operator==(const CheckedSpec&) const = default;
};

/// Throws `InvalidArgument`, with the length to set, for a problem that still has all its lags.
void requireFixedGrid(const fusion::Problem& problem, std::string_view use);

} // namespace gpuconv
