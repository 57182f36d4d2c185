#include "fusion/plan/layout.hpp"

namespace gpuconv::fusion {

void Layout::add(int digit, std::int64_t size, Level level) {
    constexpr std::size_t usualModes = 8;
    if (size == 1) {
        return;
    }
    std::int64_t step = 1;
    for (const Mode& inner : modes_) {
        step *= inner.digit == digit ? inner.size : 1;
    }
    modes_.reserve(usualModes);
    modes_.push_back({digit, size, level, step});
}

std::span<const Layout::Mode> Layout::at(Level level) const {
    const auto first = std::ranges::find(modes_, level, &Mode::level);
    return {first, std::find_if(first, modes_.end(), [&](const Mode& mode) { return mode.level != level; })};
}

std::int64_t Layout::size(Level level) const {
    std::int64_t count = 1;
    for (const Mode& mode : modes_) {
        count *= mode.level == level ? mode.size : 1;
    }
    return count;
}

std::int64_t Layout::size(Level level, int digit) const {
    const auto found = std::ranges::find_if(
        modes_, [&](const Mode& mode) { return mode.level == level && mode.digit == digit; });
    return found == modes_.end() ? 1 : found->size;
}

} // namespace gpuconv::fusion
