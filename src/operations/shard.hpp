#pragma once

#include "support/interval.hpp"

#include <algorithm>
#include <functional>

namespace gpuconv {

/// The indices along an axis that a plan has, where other plans have the rest.
struct Shard {
    Interval own;
    std::int64_t whole = 1;
    bool hasMemory = true; ///< Else no call gives it, and the strides of its arrays mean nothing.

    /// An empty part is planned as one row.
    std::int64_t rows() const { return std::max<std::int64_t>(own.size(), 1); }
};

/// An array's memory holds only a part along this axis, which follows from the array's extent there.
struct Sharding {
    int axis = 0;
    std::function<Shard(std::int64_t)> shardOf;
};

} // namespace gpuconv
