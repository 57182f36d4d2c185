#pragma once

#include "distributed/script.hpp"
#include "distributed/share.hpp"

namespace gpuconv::distributed {

/// Each rank gets the whole kernel, and convolves its own slab with the rows of others that the kernel
/// reaches. This is right for any convolution without `onSpectrum`, but thrifty only for a short kernel.
Blueprint withHalos(const Share& share);

} // namespace gpuconv::distributed
