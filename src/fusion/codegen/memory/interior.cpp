#include "fusion/codegen/memory/interior.hpp"

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/memory/variable_line.hpp"

namespace gpuconv::fusion {

namespace {

/// An array as the segments inside it see it, and whether a butterfly belongs to one of those.
struct Interior {
    ArrayView view;
    ir::Value holds;
};

/// It never holds where a function would have to be written out twice, nor with fewer than two variable axes
/// of segments. The checks of one axis cost less than the registers that two paths take.
Interior interiorOf(PassContext& context, const ArrayView& view, const ThreadCoord& coord) {
    Interior interior{view, context.builder.boolean(!view.operand.function && !view.operand.isSeparate)};
    int segmentedAxes = 0;
    for (AxisMap& map : interior.view.axes) {
        Line& line = map.line;
        if (!line.variableCount || map.links.empty() || line.period > 0 || line.spacing > 1 ||
            line.chirp.length > 0 || line.rotation != 0 || line.oddSide != 0 || line.flips) {
            continue;
        }
        Position origin = constantPosition(context.builder, map.shift);
        for (const AxisMap::Link& link : map.links) {
            origin = origin + coord.position(link.axis, 0) * link.step;
        }
        const ir::Value startsInside =
            (origin + -map.behind * map.scale).isAtLeast(std::max(line.first, line.support.low));
        const ir::Value endsInside = isWithinCall(context.kernel, line, origin + (map.ahead - 1) * map.scale,
                                                  std::min<std::int64_t>(line.overhang.value_or(0), 0));
        interior.holds = both(interior.holds, both(startsInside, endsInside));
        line = {line.count, line.stride, line.first, Interval::everything()};
        ++segmentedAxes;
    }
    interior.holds = segmentedAxes > 1 ? interior.holds : context.builder.boolean(false);
    return interior;
}

} // namespace

Values loadSegment(PassContext& context, const ArrayView& view, const ThreadCoord& coord, int count) {
    const Interior interior = interiorOf(context, view, coord);
    if (interior.holds.is(0)) {
        return ArrayAccess(context, view).load(coord, count);
    }
    std::vector<Variable> loaded;
    std::generate_n(std::back_inserter(loaded), count,
                    [&] { return Variable(context.builder, context.scalar()); });
    const auto loadFrom = [&](const ArrayView& from) {
        const Values values = ArrayAccess(context, from).load(coord, count);
        for (int k = 0; k < count; ++k) {
            loaded[k].assign(values[k]);
        }
    };
    context.builder.when(interior.holds, [&] { loadFrom(interior.view); });
    context.builder.when(negation(interior.holds), [&] { loadFrom(view); });
    Values values(count);
    std::ranges::transform(loaded, values.begin(), &Variable::read);
    return values;
}

void storeSegment(PassContext& context, const ArrayView& view, const ThreadCoord& coord,
                  const Values& values) {
    const Interior interior = interiorOf(context, view, coord);
    context.builder.when(interior.holds, [&] { ArrayAccess(context, interior.view).store(coord, values); });
    context.builder.when(negation(interior.holds), [&] { ArrayAccess(context, view).store(coord, values); });
}

} // namespace gpuconv::fusion
