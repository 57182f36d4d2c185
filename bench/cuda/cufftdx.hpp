#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpuconv::bench {

/// A circular convolution along one axis in one launch, on the legacy default stream. cuFFTDx needs the type
/// and the length at compile time.
struct CufftdxKernel {
    std::string variant;
    bool isDouble;
    bool isComplex;
    std::int64_t length;
    int architecture; ///< 90 for sm_90.

    /// The spectrum holds the scale. That of real taps has length / 2 + 1 bins.
    void (*launch)(const void* input, const void* spectrum, void* output, unsigned batch);
};

/// Several for each of rows 1 to 6, or none in a build without cuFFTDx.
std::vector<CufftdxKernel> cufftdxKernels();

} // namespace gpuconv::bench
