#pragma once

#include "fusion/problem/job.hpp"
#include "operations/signature.hpp"
#include "support/array_layout.hpp"

#include <gpuconv/convolution_spec.hpp>
#include <gpuconv/fft.hpp>

#include <optional>

namespace gpuconv {

/// The most views that one call may take: of its input, its output and its further arrays. The rest of a
/// launch's bindings are for the workspace, which may take two, the spectrum and the twiddles.
inline constexpr int mostViews = 28;

/// A valid spec with its defaults filled in: the job to plan, and the arrays that calls must give.
struct CheckedSpec {
    /// Throws `InvalidArgument` or `LimitExceeded`.
    explicit CheckedSpec(const ConvolutionSpec& spec);
    explicit CheckedSpec(const FftSpec& spec);

    /// The shape of the prepared operand's natural spectrum. Throws `InvalidArgument` unless the grid is
    /// fixed.
    Shape spectrumShape() const;

    /// Adapts the problem to use a filter that was prepared for `owner`, by taking over the lags that were
    /// prepared. Throws `InvalidArgument` if that filter does not fit this spec.
    void fitTo(const CheckedSpec& owner);

    /// The spec of the adjoint, which uses the same prepared filter. Throws `InvalidArgument` if there is no
    /// adjoint.
    CheckedSpec adjoint() const;

    ArrayLayout prepared; ///< What `setKernel` takes.
    ArrayLayout applied;  ///< What `apply` takes.
    ArrayLayout output;
    Shape inputShape; ///< The input's shape as `onLoad` sees it. Empty if no operation runs at the load.
    Shape outputShape;

    Signature signature; ///< The further arrays and the parameters that the operations take from a call.

    fusion::Job job;

    /// A convolution's problem with all of the filter's lags. The job's problem has only those that are
    /// prepared.
    fusion::Problem withAllLags;

    std::optional<std::int64_t> batch; ///< The extent of the first axis, if a call may shorten it.
    bool callerWorkspace = false;
    Effort effort = Effort::Estimate;

    bool operator==(const CheckedSpec&) const = default;
};

/// Throws `InvalidArgument` unless every convolved axis has a fixed grid. The message names `use` as what
/// needs one, and says which transform length to set. `problem` must still have all its lags.
void requireFixedGrid(const fusion::Problem& problem, std::string_view use);

} // namespace gpuconv
