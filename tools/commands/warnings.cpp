#include "commands/warnings.hpp"

#include "support/shapes.hpp"
#include "support/warn.hpp"

#include <algorithm>

namespace gpuconv::cli {

void warnOfMissingSampleRate(const ArrayInfo& result, const ArrayInfo& stored) {
    if (result.sampleRate == 0 && stored.sampleRate != 0) {
        warn("neither the input nor the kernel has a sample rate; the output gets {} Hz", stored.sampleRate);
    }
}

void warnOfAxesWithoutTaps(const Pairing& pairing) {
    const auto kernelRank = std::ssize(pairing.kernel);
    const auto rank = std::max(std::ssize(pairing.input), kernelRank);
    for (const int axis : pairing.axes) {
        if ((axis < 0 ? axis : axis - rank) < -kernelRank) {
            warn("shapes align from the right, so the kernel ({}) has a single tap along axis {}",
                 formatShape(pairing.kernel), axis);
        }
    }
}

void warnOfNonFinite(std::int64_t count, const std::filesystem::path& path) {
    if (count > 0) {
        warn("{} has NaN or infinite values ({}); each spoils the outputs whose sum includes it, or more "
             "with over 8192 taps",
             path.string(), count);
    }
}

void warnOfClipping(const Clipping& clipping, const ArrayInfo& output) {
    if (clipping.count > 0) {
        warn("clipped {} of {} samples to the {}-bit range of {} to {}: the result runs from {:.6g} to "
             "{:.6g}; scale the kernel, give --normalize, or write .npy",
             clipping.count, productOf(output.shape), output.encoding.bits, clipping.allowed.lowest,
             clipping.allowed.highest, clipping.found.lowest, clipping.found.highest);
    }
}

} // namespace gpuconv::cli
