#include "fusion/codegen/lowering.hpp"

#include "fusion/codegen/pass_lowering.hpp"
#include "fusion/codegen/relay_lowering.hpp"
#include "fusion/plan/relay.hpp"
#include "ir/arithmetic.hpp"

#include <fmt/format.h>

namespace gpuconv::fusion {
namespace {

/// A call with fewer items launches fewer work-groups, if the last ones are those that hold the last items.
Launch lowerAlone(const Pass& pass, std::string name, fft::TwiddleTable& twiddles) {
    GroupCount groups{.perTile = pass.groups()};
    Items items = Items::Tested;
    if (const std::optional<int> d = pass.itemDigit();
        d && !pass.groupOrder.empty() && pass.groupOrder.back() == *d) {
        const Digit& digit = pass.digits[*d];
        groups = {pass.groups() / digit.tiles(), digit.perItem, digit.width * digit.turns};
        items = digit.perItem % digit.width == 0 ? Items::Launched : Items::Tested;
    }

    Draft draft({&pass, 1}, std::move(name), pass.groups());
    Frame frame(draft, pass, twiddles);
    lowerPass(frame, draft.builder.groupIndex(), items);
    return std::move(draft).finish(groups);
}

Launch lowerClearing(std::int64_t counters, int threads) {
    const std::int64_t groups = ceilDivide(counters, threads);
    ir::Builder builder("gpuconv_clear", threads, groups);
    const int buffer = builder.addBuffer(countersBuffer(counters));
    const ir::Value index = builder.groupIndex() * threads + builder.threadIndex();
    builder.store(buffer, index, std::array{builder.integer(0)}, index < counters);
    return {std::make_shared<ir::Kernel>(std::move(builder).finish(1)), {groups}, {{Slot::Counters}}};
}

} // namespace

Program lower(std::span<const Pass> passes, std::string_view name) {
    Program program{passes.front().type};
    for (const std::span<const Pass> together : byLaunch(passes)) {
        const std::string numbered = fmt::format("gpuconv_{}{}", name, program.launches.size() + 1);
        program.launches.push_back(together.size() == 1
                                       ? lowerAlone(together.front(), numbered, program.twiddles)
                                       : lowerRelay(together, numbered, program.twiddles));
    }
    if (const std::int64_t counters = countersOf(passes); counters > 0) {
        program.clearing = lowerClearing(counters, passes.front().threads);
    }
    return program;
}

} // namespace gpuconv::fusion
