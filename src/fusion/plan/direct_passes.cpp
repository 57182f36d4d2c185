#include "fusion/plan/direct_passes.hpp"

#include "fusion/plan/mapper.hpp"
#include "fusion/plan/tiling.hpp"

namespace gpuconv::fusion {

PassWork directWork(const PassBuilder& builder, std::shared_ptr<const DirectSum> sum) {
    const Grid& grid = builder.grid;
    const Factor none{grid.firstAxis, {1, grid.firstKind}};
    PassWork work = builder.pass(Progress(grid.lengths), {&none, 1}, PassRole::Sum);
    work.source = sum->samples;
    work.direct = std::move(sum);
    return work;
}

Pass mappedAsStencil(PassWork work, Stencil stencil, const PassChoice& choice, const Target& target,
                     std::int64_t sliceItems) {
    Pass pass{std::move(work),
              {.stages = {{}},
               .sliceItems = sliceItems,
               .threads = choice.threads,
               .residentGroups = choice.residentGroups,
               .hasInt64 = target.limits.int64,
               .packs = target.features.packs}};
    const auto widthOf = [&](const Digit& digit) {
        return digit.extent.bound == 1            ? 1
               : digit.axis == stencil.colourAxis ? stencil.colours
               : digit.axis == stencil.row        ? stencil.axes[digit.axis].tile / stencil.colours
                                                  : stencil.axes[digit.axis].tile;
    };
    Layout& layout = pass.mapping.layout;
    for (const Level level : {Level::Tile, Level::Group}) {
        for (int d = static_cast<int>(pass.digits.size()) - 1; d >= 0; --d) {
            const Digit& digit = pass.digits[d];
            layout.add(d,
                       level == Level::Tile ? widthOf(digit)
                                            : ceilDivide(extentInLaunch(digit, sliceItems), widthOf(digit)),
                       level);
        }
    }

    // The work-groups of a bank run together, so that they find each other's samples in the cache.
    layout.orderBy(Level::Group, [&](int d) { return stencil.axes[pass.digits[d].axis].perOutput != 0; });
    pass.mapping.stencil = std::make_shared<const Stencil>(std::move(stencil));
    return pass;
}

Pass mappedDirectly(PassWork work, const Schedule& schedule, const Target& target, std::int64_t sliceItems) {
    const PassChoice& choice = schedule.passes.front();
    std::optional<Stencil> stencil = schedule.stencil ? Stencil::of(*work.direct, work.axisExtents, work.type,
                                                                    *schedule.stencil, choice.threads)
                                                      : std::nullopt;
    if (!stencil) {
        return mapped(std::move(work), choice, target, sliceItems);
    }
    Pass pass = mappedAsStencil(std::move(work), std::move(*stencil), choice, target, sliceItems);
    checkGroups(pass.groups());
    return pass;
}

} // namespace gpuconv::fusion
