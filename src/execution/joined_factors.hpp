#pragma once

#include "backend/backend.hpp"
#include "spec/checked_spec.hpp"

#include <span>
#include <vector>

namespace gpuconv {

/// The views that a call gives for a filter. If those are the factors of a separable kernel, a view each, it
/// joins them in one array in host memory.
class JoinedFactors {
public:
    /// Throws `InvalidArgument` if the factors do not match the convolved axes.
    JoinedFactors(std::span<const ConstView> views, const CheckedSpec& spec, const Device& device,
                  backend::Queue& queue);

    /// It cannot be copied, because `parts` may refer to its own memory.
    JoinedFactors(const JoinedFactors&) = delete;
    JoinedFactors& operator=(const JoinedFactors&) = delete;

    std::vector<ConstView> parts;

private:
    std::vector<std::byte> joined_;
};

} // namespace gpuconv
