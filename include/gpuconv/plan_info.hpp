#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv {

namespace detail {
struct JobPlan;
} // namespace detail

/// What a plan does. The wording of its texts is for people, and may change.
class GPUCONV_API PlanInfo {
public:
    Method method() const;

    /// Kernel launches in one `apply`. A plan with a relay takes one more when it is given a workspace.
    int launches() const;

    /// Trips through device memory ("uploads") that the forward transform takes; if there are
    /// several transforms, the first.
    int passes() const;

    /// 1, unless the arrays do not fit on the device. Then `apply` takes host memory only, and streams it
    /// through the device in this many pieces; the other figures are those of one piece.
    std::int64_t pieces() const;

    /// Device memory for intermediate results. The plan holds it, unless its spec says `callerWorkspace`.
    std::int64_t workspaceBytes() const;

    /// Device memory that the plan holds for the prepared kernel.
    std::int64_t kernelBytes() const;

    /// The operations that run inside the transform kernels: of "onLoad", "pad", "multiply", "onSpectrum",
    /// "scale", "crop" and "onStore".
    std::vector<std::string> fused() const;

    /// False if an operation could not run inside the plan's own kernels, and costs further launches.
    bool isFused() const;

    /// Whether it was measured, now or for the tuning file.
    bool isTuned() const;

    /// A summary, then each launch. It has a line "launches: N".
    std::string describe() const;

    /// The generated source of the kernels that `apply` launches.
    std::string source() const;

private:
    friend struct detail::Access;

    explicit PlanInfo(std::shared_ptr<const detail::JobPlan> state);

    std::shared_ptr<const detail::JobPlan> state_;
};

/// The names that `planFor` takes, such as "sm_90" and "opencl".
GPUCONV_API std::vector<std::string> listTargets();

/// Plans for a kind of device that need not be present. Nothing is compiled or allocated. `GPUCONV_LIMITS`
/// applies.
GPUCONV_API PlanInfo planFor(std::string_view target, const ConvolutionSpec& spec);

} // namespace gpuconv
