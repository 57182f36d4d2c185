#pragma once

#include "files/array.hpp"

#include <vector>

namespace gpuconv::cli {

/// An input and a kernel as the library takes them. Only axes of extent 1 are added, so no data move.
struct Pairing {
    Shape input;
    Shape kernel;
    std::vector<int> axes;    ///< Empty for all of the kernel's.
    bool hasChannels = false; ///< The result's last axis counts channels or colours.
};

/// Lines up time with time, rows with rows and channels with channels. Two plain arrays stay as they are.
/// `axes` are the user's, if any.
Pairing pair(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes);

} // namespace gpuconv::cli
