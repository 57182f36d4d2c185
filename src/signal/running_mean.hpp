#pragma once

#include "runtime/host_region.hpp"
#include "signal/running_mean.hpp"

#include <gpuconv/types.hpp>

#include <algorithm>
#include <cstring>
#include <optional>

namespace gpuconv::signal {

/// The mean of the outputs of the pieces of a tool that take the same signals. It adds them up in double.
class RunningMean {
public:
    RunningMean(Type type, std::int64_t elements)
        : isDouble_(isDouble(type)), latest_(elements * sizeOf(type)),
          sums_(elements * (isComplex(type) ? 2 : 1)) {}

    /// Where a piece's output is downloaded to.
    runtime::HostRegion latest() const {
        return runtime::HostRegion::ofBytes(latest_.data(), std::ssize(latest_));
    }

    /// Adds that output, and after the last one stores the mean in `finished`.
    void add(double weight, const std::optional<runtime::HostRegion>& finished) {
        isDouble_ ? addAs<double>(weight) : addAs<float>(weight);
        if (finished) {
            finished->scatter(0, latest_);
            std::ranges::fill(sums_, 0);
        }
    }

private:
    template <class Real>
    void addAs(double weight) {
        for (std::size_t i = 0; i < sums_.size(); ++i) {
            Real value = 0;
            std::memcpy(&value, &latest_[i * sizeof value], sizeof value);
            value = static_cast<Real>(sums_[i] += weight * value);
            std::memcpy(&latest_[i * sizeof value], &value, sizeof value);
        }
    }

    bool isDouble_;
    std::vector<std::byte> latest_;
    std::vector<double> sums_;
};

} // namespace gpuconv::signal
