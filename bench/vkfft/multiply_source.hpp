#pragma once

#include "rows.hpp"

namespace gpuconv::bench::vkfft {

/// A kernel that multiplies a row's spectra at the speed of memory, in what OpenCL C and GLSL have in common.
/// It needs the type `Complex`, the numbers `group` and `thread`, and the arrays `inputs`, `kernels` and
/// `products`.
struct MultiplySource {
    static constexpr unsigned threads = 256;

    explicit MultiplySource(const Row& row);

    std::string body;
    std::uint32_t groups;
};

} // namespace gpuconv::bench::vkfft
