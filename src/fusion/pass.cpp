#include "fusion/pass.hpp"

namespace gpuconv::fusion {

std::int64_t Pass::groups() const {
    std::int64_t count = 1;
    for (const Digit& digit : digits) {
        count *= digit.tiles();
    }
    return count;
}

std::optional<int> Pass::itemDigit() const {
    const auto found = std::ranges::find_if(digits, [](const Digit& digit) { return digit.perItem > 0; });
    return found == digits.end() ? std::nullopt : std::optional(static_cast<int>(found - digits.begin()));
}

std::int64_t Pass::tileSize() const {
    std::int64_t count = 1;
    for (const Digit& digit : digits) {
        count *= digit.width;
    }
    return count;
}

std::int64_t Pass::sharedCells() const {
    if (stages.size() == 1) {
        return 0;
    }
    if (cellStrides.empty()) {
        return tileSize();
    }
    std::int64_t last = 0;
    for (std::size_t d = 0; d < digits.size(); ++d) {
        last += (digits[d].width - 1) * cellStrides[d];
    }
    return last + 1;
}

} // namespace gpuconv::fusion
