#pragma once

#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/convolution.hpp>
#include <gpuconv/fft.hpp>

namespace gpuconv::test {

inline ConvolutionSpec floats(Shape input, Shape kernel) {
    return {Type::Float32, std::move(input), std::move(kernel)};
}

inline void checkRefused(const ConvolutionSpec& spec, const std::string& words, ErrorCode code = invalid) {
    INFO("expected: " << words);
    checkFails([&] { const Convolution plan(testDevice(), spec); }, code, words);
}

inline void checkRefused(const FftSpec& spec, const std::string& words, ErrorCode code = invalid) {
    INFO("expected: " << words);
    checkFails([&] { const Fft plan(testDevice(), spec); }, code, words);
}

} // namespace gpuconv::test
