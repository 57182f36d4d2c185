#include "files/quantize.hpp"

#include <algorithm>
#include <cmath>

namespace gpuconv::cli {
namespace {

/// A sample at full scale comes back from a float transform this far off, relatively. That is not clipping.
constexpr double transformError = 2e-6;

Range integerRange(Encoding encoding) {
    const double count = std::ldexp(1.0, encoding.bits);
    return encoding.kind == NumberKind::Signed ? Range{-count / 2, count / 2 - 1} : Range{0, count - 1};
}

} // namespace

void quantize(Values& values, const ArrayInfo& info, Clipping& clipping) {
    const Encoding encoding = info.encoding;
    if (!encoding.isInteger()) {
        return;
    }
    if (encoding.exactPrecision() == Precision::Double) {
        values.convertTo(Precision::Double);
    }

    // Sound of b bits is n / 2^(b - 1). It lacks +1 by a single step, which nobody would call clipping.
    const bool isSound = info.medium == Medium::Sound;
    const Range integers = integerRange(encoding);
    const double step = isSound ? std::ldexp(1.0, 1 - encoding.bits) : 1;
    const Range allowed = isSound ? Range{-1, 1} : integers;
    const double slack = std::max(step / 2, transformError * allowed.highest);

    clipping.allowed = allowed;
    values.visit([&]<class Real>(std::vector<Real>& numbers) {
        for (Real& number : numbers) {
            const double value = number;
            const bool fits = value >= allowed.lowest - slack && value <= allowed.highest + slack;
            clipping.count += fits ? 0 : 1;
            clipping.found = {std::min(clipping.found.lowest, value),
                              std::max(clipping.found.highest, value)};

            const double nearest = std::isnan(value) ? 0 : std::rint(value / step);
            number = static_cast<Real>(std::clamp(nearest, integers.lowest, integers.highest) * step);
        }
    });
}

} // namespace gpuconv::cli
