#include "fusion/plan/pass.hpp"

#include <numeric>

namespace gpuconv::fusion {

std::int64_t Pass::groups() const {
    std::int64_t count = 1;
    for (const Digit& digit : digits) {
        count *= digit.tiles();
    }
    return count;
}

std::optional<int> Pass::itemDigit() const {
    const auto found =
        std::ranges::find_if(digits, [](const Digit& digit) { return digit.extent.isVariable(); });
    return found == digits.end() ? std::nullopt : std::optional(static_cast<int>(found - digits.begin()));
}

std::vector<int> Pass::partsOf(const ArrayView& view) const {
    if (!view.operand.isSeparate) {
        return {0};
    }
    std::vector<int> parts(view.axes[entries->rowAxis].line.count *
                           view.axes[entries->columnAxis].line.count);
    std::iota(parts.begin(), parts.end(), 0);
    std::erase_if(parts, [&](int part) {
        return view.operand.isMatrix && std::ranges::binary_search(entries->mix.absent, part);
    });
    return parts;
}

std::vector<const Function*> Pass::functions() const {
    std::vector<const Function*> all{source.operand.function.get(), bins.operand.function.get(),
                                     sink.operand.function.get()};
    std::erase(all, nullptr);
    return all;
}

std::vector<Memory> Pass::arrays() const {
    std::vector<Memory> all;
    for (const ArrayView* view : {&source, &sink}) {
        const bool isReplaced =
            view == &source ? stages.front().has(Step::Recall) : stages.back().has(Step::Keep);
        const int planes = isReplaced || !view->operand.hasMemory ? 0 : view->operand.planes();
        for (const int part : partsOf(*view)) {
            for (int plane = 0; plane < planes; ++plane) {
                all.push_back({view->argument(part, plane), view->type(), view->spanBytes()});
            }
        }
    }
    for (const Function* function : functions()) {
        function->forEachMemory([&](const Memory& memory) { all.push_back(memory); });
    }
    return all;
}

std::int64_t Pass::sumTurns() const {
    std::int64_t turns = 1;
    for (const int d : loopOrder) {
        turns *= digits[d].isSummed ? digits[d].turns : 1;
    }
    return turns;
}

std::int64_t Pass::bankTurns() const {
    return !loopOrder.empty() && digits[loopOrder.front()].isBank ? digits[loopOrder.front()].turns : 1;
}

std::int64_t Pass::runTurns() const {
    return !loopOrder.empty() && digits[loopOrder.front()].isRun ? digits[loopOrder.front()].turns : 1;
}

const ArrayView* Pass::runView() const {
    return bins.runs() != nullptr ? &bins : sink.runs() != nullptr ? &sink : nullptr;
}

int Pass::keptScalars(const Stage& stage) const {
    int scalars = &stage == &stages.front() ? static_cast<int>(totals.size()) : 0;
    if (const ArrayView* view = runView();
        view != nullptr && &stage == (view == &bins ? &middle() : &stages.back())) {
        const int values = view->isSpectral ? stage.butterfly.bins() : stage.butterfly.radix;
        for (const Write& write : view->operand.function->writes) {
            scalars += write.isRunning
                           ? (write.value.im ? 2 : 1) * values * (stage.has(Step::Multiply) ? outputs() : 1)
                           : 0;
        }
    }
    return scalars;
}

std::int64_t Pass::tileSize() const {
    std::int64_t count = 1;
    for (int d = 0; d < std::ssize(digits); ++d) {
        count *= d == lodgerDigit() ? 1 : digits[d].width;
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
    for (int d = 0; d < std::ssize(digits); ++d) {
        last += d == lodgerDigit() ? 0 : (digits[d].width - 1) * cellStrides[d];
    }
    return last + 1;
}

std::int64_t Pass::butterflies(const Stage& stage) const {
    std::int64_t count = 1;
    for (const int d : stage.lanes) {
        count *= digits[d].width;
    }
    return count;
}

} // namespace gpuconv::fusion
