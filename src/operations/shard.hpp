#pragma once

#include "support/interval.hpp"

#include <algorithm>
#include <functional>

namespace gpuconv {

/// One plan's indices along an axis that is divided among several plans, on other ranks or devices.
struct Shard {
    Interval own;
    std::int64_t whole = 1; ///< The extent of the whole axis.

    /// If false, calls give no memory for the shard, and its arrays' strides are ignored.
    bool hasMemory = true;

    /// The extent to plan for. An empty shard is planned as one row.
    std::int64_t rows() const { return std::max<std::int64_t>(own.size(), 1); }
};

/// Says that an array's memory holds only a shard of one axis. `shardOf` finds that shard from the array's
/// whole extent along the axis.
struct Sharding {
    int axis = 0;
    std::function<Shard(std::int64_t)> shardOf;
};

} // namespace gpuconv
