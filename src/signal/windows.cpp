#include <gpuconv/signal/spectral.hpp>

#include "operations/windows.hpp"
#include "signal/lines.hpp"

#include <algorithm>

namespace gpuconv::signal {
namespace {

/// Samples a window that is given as a function of the phase from 0 to 1. A window of length 1 is {1}.
std::vector<double> sampled(const std::function<double(double)>& valueAt, std::int64_t length,
                            ops::Sampling sampling) {
    std::vector<double> values(checkedLength("window's length", length), 1);
    const auto period = static_cast<double>(length - (sampling == ops::Sampling::Symmetric ? 1 : 0));
    for (std::int64_t i = 0; i < length && length > 1; ++i) {
        values[i] = valueAt(static_cast<double>(i) / period);
    }
    return values;
}

} // namespace

std::vector<double> window(ops::Window shape, std::int64_t length, ops::Sampling sampling) {
    return sampled([&](double phase) { return ops::windowAt(shape, phase); }, length, sampling);
}

std::vector<double> tukeyWindow(std::int64_t length, double alpha, ops::Sampling sampling) {
    if (std::isnan(alpha) || alpha < 0 || alpha > 1) {
        fail(ErrorCode::InvalidArgument, "the Tukey window's alpha is {}; it must be from 0 to 1", alpha);
    }
    const auto valueAt = [&](double phase) {
        const double fromEnd = std::min(phase, 1 - phase);
        return fromEnd < alpha / 2 ? ops::windowAt(ops::Window::Hann, fromEnd / alpha) : 1;
    };
    return sampled(valueAt, length, sampling);
}

} // namespace gpuconv::signal
