#include "fusion/plan/spectrum_layout.hpp"

#include "support/integers.hpp"

#include <algorithm>
#include <ranges>

namespace gpuconv::fusion {

SpectrumLayout::SpectrumLayout(const Problem& problem, const Grid& grid, const Schedule& schedule)
    : axes(grid.axes.size()), type(grid.binType), isCompact(!isComplex(type)),
      isMatrix(problem.filter.isMatrix), scale(schedule.storedScale) {
    std::vector<std::int64_t> remaining = grid.lengths;
    for (const PassChoice& choice : schedule.passes) {
        for (const auto& [axis, butterfly] : choice.factors) {
            remaining[axis] /= butterfly.radix;
            digits.push_back({axis, butterfly, remaining[axis]});
            scale /= butterfly.gain();
        }
    }
    for (int g = 0; g < std::ssize(axes); ++g) {
        axes[g].isMirrored = grid.isMirrored(g);
        axes[g].isSymmetric = grid.axes[g].isSymmetric;
        isCompact = isCompact || axes[g].isMirrored;
    }

    layOutAxes(grid);
    if (!isCompact) {
        permuteLastPass(schedule);
    }

    for (std::size_t g = 0; g < axes.size(); ++g) {
        if (const fusion::Axis& axis = problem.axes[grid.axes[g].axis]; !axis.isConvolved()) {
            axes[g].stride = cappedProduct(axis.spectrumStride, filterBins);
        }
    }

    entryBins = cappedProduct(problem.filtersPerEntry(), filterBins);
    bytes = cappedProduct(entryBins, problem.storedEntries()) * sizeOf(type);
}

/// Sets the strides within one filter, from the innermost axis out, and counts `filterBins`.
void SpectrumLayout::layOutAxes(const Grid& grid) {
    for (int g = static_cast<int>(axes.size()) - 1; g >= 0; --g) {
        if (grid.axes[g].kind == GridAxis::Kind::Phases && grid.filter.axes[g].length > 1) {
            axes[g].stride = filterBins;
            filterBins = cappedProduct(filterBins, grid.axes[g].extent.bound);
        }

        std::vector<Digit*> fastestFirst;
        for (Digit& digit : std::views::reverse(digits)) {
            if (digit.axis == g && grid.lengths[g] > 1) {
                fastestFirst.push_back(&digit);
            }
        }
        if (fastestFirst.empty()) {
            continue;
        }

        // A thread holds all values of the very last digit, so its neighbours differ in the others.
        if (axes[g].isMirrored || (isCompact && fastestFirst.front() == &digits.back())) {
            std::ranges::rotate(fastestFirst, fastestFirst.begin() + 1);
        }
        const std::int64_t step = filterBins;
        for (Digit* digit : fastestFirst) {
            digit->stride = filterBins;
            filterBins = cappedProduct(filterBins, digit->butterfly.bins());
        }
        if (const Digit& top = *fastestFirst.back(); axes[g].isMirrored) {
            // With an even radix, the digit's middle value needs only one frequency: the one that is its own
            // mirror.
            const int radix = top.butterfly.radix;
            filterBins = (radix + 1) / 2 * top.stride + (radix % 2 == 0 ? step : 0);
        }
    }
}

/// Puts the digits of the last pass in the schedule's `binOrder`.
void SpectrumLayout::permuteLastPass(const Schedule& schedule) {
    const std::span<Digit> last = std::span(digits).last(schedule.passes.back().factors.size());
    binsPerElement = !isDouble(type) && last.back().butterfly.bins() % 2 == 0 ? 2 : 1;

    std::int64_t stride = binsPerElement;
    for (const int factor : schedule.binOrder) {
        last[factor].stride = stride;
        stride *= last[factor].butterfly.bins() / (&last[factor] == &last.back() ? binsPerElement : 1);
    }
}

std::int64_t SpectrumLayout::strideOf(int axis, std::int64_t weight) const {
    const auto found = std::ranges::find_if(digits, [&](const Digit& digit) {
        return digit.axis == axis && digit.weight == weight && digit.butterfly.radix > 1;
    });
    return found != digits.end() ? found->stride : axes[axis].stride;
}

} // namespace gpuconv::fusion
