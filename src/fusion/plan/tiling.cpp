#include "fusion/plan/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace gpuconv::fusion {
namespace {

/// The distance between a digit's neighbours; where the view broadcasts it, as if they were farthest apart.
std::int64_t distanceIn(const Pass& pass, const ArrayView& view, int digit) {
    const std::int64_t stride = std::abs(pass.strideIn(view, digit));
    return stride == 0 ? maxElements : std::min(stride, maxElements);
}

/// One line, with its channels and its loop.
void startTile(Pass& pass, const Tiling& tiling) {
    Digit* bank = nullptr;
    bool sums = false;
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        Digit& digit = pass.digits[d];
        if (std::ranges::find(pass.stages, d, &Stage::digit) != pass.stages.end()) {
            continue;
        }
        digit.width = d == pass.inputDigit ? tiling.inputs : d == pass.outputDigit ? tiling.outputs : 1;
        digit.turns = digit.isSummed || digit.isRun ? digit.extent.bound / digit.width : 1;
        sums = sums || digit.turns > 1;
        if (digit.isBank && (bank == nullptr || digit.tiles() > bank->tiles())) {
            bank = &digit;
        }
    }
    if (bank != nullptr && !sums) {
        bank->turns = ceilDivide(bank->tiles(), ceilDivide(bank->tiles(), tiling.kernels));
    }
}

void widen(Pass& pass, std::int64_t lines) {
    for (std::int64_t taken = 1;;) {
        Digit* nearest = nullptr;
        std::int64_t nearestWidth = 0;
        double nearestReach = std::numeric_limits<double>::infinity();

        for (int d = 0; d < std::ssize(pass.digits); ++d) {
            Digit& digit = pass.digits[d];
            const std::int64_t width =
                std::min({digit.inLaunch(), 2 * digit.width, lines * digit.width / taken});
            const auto distance = std::min(distanceIn(pass, pass.source, d), distanceIn(pass, pass.sink, d));
            const double reach = static_cast<double>(distance) * static_cast<double>(digit.width);
            if (!digit.isMixed && digit.turns == 1 && width > digit.width && reach <= nearestReach) {
                nearest = &digit;
                nearestWidth = width;
                nearestReach = reach;
            }
        }
        if (nearest == nullptr) {
            return;
        }
        taken = taken / nearest->width * nearestWidth;
        nearest->width = nearestWidth;
    }
}

/// A stage before the multiply has the input channels for lanes, and one after it has the output channels.
void setLanes(Pass& pass, const std::vector<int>& inTile) {
    for (Stage& stage : pass.stages) {
        stage.lanes = inTile;
        std::erase_if(stage.lanes, [&](int d) {
            return d == stage.digit || (d == pass.inputDigit && stage.has(Step::Inverse)) ||
                   (d == pass.outputDigit && stage.has(Step::Forward));
        });
    }

    const auto coalesce = [&](Stage& stage, const ArrayView& view) {
        std::ranges::sort(stage.lanes, {}, [&](int d) { return std::pair(distanceIn(pass, view, d), -d); });
    };
    if (!pass.stages.back().has(Step::Keep)) {
        coalesce(pass.stages.back(), pass.sink);
    }
    if (!pass.stages.front().has(Step::Recall)) {
        coalesce(pass.stages.front(), pass.source);
    }
}

} // namespace

void tile(Pass& pass, const Tiling& tiling) {
    startTile(pass, tiling);
    widen(pass, tiling.lines);
    pass.isHalved = tiling.isHalved && pass.stages.size() > 1;

    pass.groupOrder.clear();
    pass.loopOrder.clear();
    std::vector<int> inTile;
    for (int d = static_cast<int>(pass.digits.size()) - 1; d >= 0; --d) {
        if (pass.digits[d].width > 1) {
            inTile.push_back(d);
        }
        if (pass.digits[d].turns > 1) {
            pass.loopOrder.push_back(d);
        }
        if (pass.digits[d].tiles() > 1) {
            pass.groupOrder.push_back(d);
        }
    }
    setLanes(pass, inTile);

    // Work-groups that run together fill the same cache lines of a natural spectrum.
    if (const ArrayView& spectrum = pass.sink.isSpectral ? pass.sink : pass.source; spectrum.isSpectral) {
        std::ranges::stable_sort(pass.groupOrder, {}, [&](int d) { return distanceIn(pass, spectrum, d); });
    }
}

} // namespace gpuconv::fusion
