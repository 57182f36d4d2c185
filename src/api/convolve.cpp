#include <gpuconv/convolve.hpp>

#include "execution/view_checks.hpp"
#include "runtime/handles.hpp"
#include "spec/checked_spec.hpp"
#include "spec/spec_state.hpp"

#include <gpuconv/convolution.hpp>

#include <algorithm>
#include <list>
#include <mutex>

namespace gpuconv {
namespace {

/// The cache keeps at most `mostPlans` plans, which together hold at most 1 / `memoryShare` of a device's
/// memory.
constexpr std::size_t mostPlans = 16;
constexpr std::int64_t memoryShare = 8;

struct CachedPlan {
    Device device;
    CheckedSpec spec;
    Convolution plan;

    bool serves(const Device& otherDevice, const CheckedSpec& otherSpec) const {
        return stateOf(device).open == stateOf(otherDevice).open &&
               device.info().limits == otherDevice.info().limits && spec == otherSpec;
    }

    /// The fraction of its device's memory that the plan holds.
    double share() const {
        const PlanInfo info = plan.info();
        return static_cast<double>(info.workspaceBytes() + info.kernelBytes()) /
               static_cast<double>(device.info().limits.memoryBytes);
    }
};

/// The plans that `convolve` keeps between calls. A plan holds one filter at a time, so a call takes its plan
/// out of the cache while it works, and a concurrent call with the same spec makes another.
class PlanCache {
public:
    using Plans = std::list<CachedPlan>;

    /// Removes a plan for this device and spec from the cache, and returns it as a list of one. The list is
    /// empty if there is no such plan.
    Plans take(const Device& device, const CheckedSpec& spec) {
        const std::scoped_lock lock(mutex_);
        Plans taken;
        const auto found =
            std::ranges::find_if(plans_, [&](const CachedPlan& plan) { return plan.serves(device, spec); });
        if (found != plans_.end()) {
            taken.splice(taken.end(), plans_, found);
        }
        return taken;
    }

    /// Puts a plan into the cache as the most recently used, and evicts the plans that exceed the limits.
    void giveBack(Plans taken) {
        // Destroying a plan waits for the device, so `dropped` is declared first, to outlive the lock.
        Plans dropped;
        const std::scoped_lock lock(mutex_);
        plans_.splice(plans_.begin(), taken);

        std::size_t kept = 0;
        double share = 0;
        for (auto plan = plans_.begin(); plan != plans_.end();) {
            if (kept < mostPlans && (share + plan->share()) * memoryShare <= 1) {
                ++kept;
                share += plan->share();
                ++plan;
            } else {
                dropped.splice(dropped.end(), plans_, plan++);
            }
        }
    }

    void clear() {
        Plans dropped;
        const std::scoped_lock lock(mutex_);
        dropped.swap(plans_);
    }

private:
    std::mutex mutex_;
    Plans plans_; ///< The most recently used first.
};

/// The process's one cache. It is never destroyed, because at exit the drivers may have shut down before it.
PlanCache& planCache() {
    static auto* const cache = new PlanCache;
    return *cache;
}

} // namespace

void convolve(const Device& device, const ConstView& input, const ConstView& kernel, const View& output,
              const ConvolutionSpec& spec) {
    const CheckedSpec checked(spec);
    const bool preparesInput = stateOf(spec).preparesInput;
    const ConstView& prepared = preparesInput ? input : kernel;
    const ConstView& applied = preparesInput ? kernel : input;
    const ConstView& result = output;
    checkViews({&applied, 1}, checked.applied, device);
    checkViews({&prepared, 1}, checked.prepared, device);
    checkViews({&result, 1}, checked.output, device);

    const auto attempt = [&] {
        PlanCache::Plans taken = planCache().take(device, checked);
        if (taken.empty()) {
            taken.push_back({device, checked, Convolution(device, spec)});
        }
        taken.front().plan.setKernel(prepared).apply(applied, output);
        planCache().giveBack(std::move(taken));
    };
    try {
        attempt();
    } catch (const Error& error) {
        if (error.code() != ErrorCode::OutOfMemory) {
            throw;
        }
        releaseCachedPlans();
        attempt();
    }
}

void convolve(const ConstView& input, const ConstView& kernel, const View& output,
              const ConvolutionSpec& spec) {
    for (const detail::DeviceMemory* memory : {memoryOf(input), memoryOf(kernel), memoryOf(output)}) {
        if (memory != nullptr) {
            convolve(memory->device, input, kernel, output, spec);
            return;
        }
    }
    convolve(Device::open(), input, kernel, output, spec);
}

void releaseCachedPlans() {
    planCache().clear();
}

} // namespace gpuconv
