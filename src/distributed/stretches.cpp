#include "distributed/stretches.hpp"

#include "support/fail.hpp"
#include "support/integers.hpp"

namespace gpuconv::distributed {
namespace {

constexpr std::size_t mostStretches = 128;

void append(std::vector<Stretch>& stretches, const Stretch& stretch) {
    if (stretches.size() == mostStretches) {
        fail(ErrorCode::LimitExceeded,
             "along the axis that is cut, a boundary or a period repeats an array more than {} times",
             mostStretches);
    }
    stretches.push_back(stretch);
}

} // namespace

std::vector<Stretch> stretchesOf(const fusion::Line& line, Interval terms) {
    std::vector<Stretch> stretches;
    forEachStretch(line, terms, [&](const Stretch& stretch) { append(stretches, stretch); });
    return stretches;
}

std::vector<Stretch> wrapped(const std::vector<Stretch>& stretches, std::int64_t length) {
    std::vector<Stretch> parts;
    for (Stretch rest : stretches) {
        while (!rest.terms.isEmpty()) {
            const std::int64_t first = modulo(rest.terms.low, length);
            const std::int64_t count = std::min(rest.terms.size(), length - first);
            Stretch part = rest;
            part.terms = {first, first + count - 1};
            append(parts, part);
            rest.terms.low += count;
            rest.element += rest.step * count;
        }
    }
    return parts;
}

} // namespace gpuconv::distributed
