#pragma once

#include "host_device.hpp"

namespace gpuconv::bench {

/// The place of an entry of a symmetric 3 x 3 matrix in xx xy xz yy yz zz.
GPUCONV_HOST_DEVICE constexpr int tensorEntry(int row, int column) {
    return row + column + (row != 0 && column != 0 ? 1 : 0);
}

} // namespace gpuconv::bench
