#pragma once

#include <gpuconv/device.hpp>
#include <gpuconv/error.hpp>
#include <gpuconv/plan_info.hpp>

namespace gpuconv::trials {

/// For one seed in two, it is limited to two thirds of the workspace that it would take, if it can be.
template <class Plan, class Spec>
Plan planned(const Device& device, Spec spec, unsigned seed) {
    Plan plan(device, spec);
    if (const std::int64_t limit = plan.info().workspaceBytes() * 2 / 3; limit > 0 && seed % 2 == 0) {
        try {
            plan = Plan(device, spec.workspaceLimit(limit));
        } catch (const Error& error) {
            if (error.code() != ErrorCode::LimitExceeded) {
                throw;
            }
            return plan;
        }
        if (plan.info().workspaceBytes() > limit) {
            throw std::runtime_error("the workspace is past its limit");
        }
    }
    return plan;
}

/// A plan for a device with so much memory, doubled until the smallest piece fits.
template <class Plan, class Spec>
Plan plannedInPieces(const Device& device, const Spec& spec, std::int64_t memory) {
    for (; memory < device.info().limits.memoryBytes; memory *= 2) {
        try {
            return {device.withLimits("memory=" + std::to_string(memory)), spec};
        } catch (const Error& error) {
            if (error.code() != ErrorCode::LimitExceeded) {
                throw;
            }
        }
    }
    return {device, spec};
}

/// Whether it takes a launch for each of so many trips through memory, or up to `extra` more. A relay saves
/// one or two, and slices repeat them.
inline bool takesLaunches(const PlanInfo& info, int trips, int extra) {
    const std::string text = info.describe();
    const int saved = text.find("relay") == std::string::npos ? 0 : 2;
    return info.launches() >= trips - saved &&
           (info.launches() <= trips + extra || text.find("slice") != std::string::npos);
}

} // namespace gpuconv::trials
