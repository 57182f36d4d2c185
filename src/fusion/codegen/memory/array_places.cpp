#include "fusion/codegen/memory/array_places.hpp"

#include "fusion/codegen/evaluation.hpp"
#include "fusion/codegen/memory/line_access.hpp"
#include "fusion/codegen/memory/variable_line.hpp"

namespace gpuconv::fusion {

Position ArrayPlaces::positionAlong(int axis, const ThreadCoord& coord, int k) const {
    if (axis < 0 || view_.axes[axis].length == 1) {
        return constantPosition(context_.builder, 0);
    }
    return view_.isSpectral ? coord.frequency(axis, k) : coord.position(axis, k);
}

Position ArrayPlaces::mirroredAlong(int axis, const ThreadCoord& coord, int k, ir::Value isMirrored) const {
    const Position own = positionAlong(axis, coord, k);
    const AxisMap& map = view_.axes[axis];
    if (!map.isTransformed) {
        return own;
    }
    const Position opposite = select(own.isBelow(1), own, -own + map.length).given({0, map.length - 1});
    const Position position = select(isMirrored, opposite, own);
    return axis == view_.halvedAxis ? position.given({0, map.length / 2}) : position;
}

ir::Value ArrayPlaces::hasOppositeValue(const ThreadCoord& coord, int k) const {
    const int first = pass_.realDigit;
    const ir::Value digit = coord.sum([&](int d) { return d == first ? 1 : 0; }, k);
    return either(digit < 1, digit >= (pass_.digits[first].radix + 1) / 2);
}

Image ArrayPlaces::imageOf(const ThreadCoord& coord, int k) const {
    const int halved = view_.halvedAxis;
    if (halved < 0 || !view_.axes[halved].isTransformed) {
        return {context_.builder.boolean(false), context_.builder.boolean(true)};
    }
    const ir::Value isMirrored = positionAlong(halved, coord, k).isAtLeast(view_.axes[halved].length / 2 + 1);
    return {isMirrored, negation(both(isMirrored, hasOppositeValue(coord, k)))};
}

ir::Value ArrayPlaces::hasSecondImage(const ThreadCoord& coord, int k) const {
    const int halved = view_.halvedAxis;
    if (halved < 0 || pass_.digits[pass_.realDigit].axis == halved) {
        return context_.builder.boolean(false);
    }
    ir::Value isOnEdge = context_.builder.boolean(true);
    if (const std::int64_t n = view_.axes[halved].length; view_.axes[halved].isTransformed) {
        const Position frequency = positionAlong(halved, coord, k);
        isOnEdge = either(frequency.isBelow(1), frequency.isWithin({(n + 1) / 2, n / 2}));
    }
    return both(isOnEdge, negation(hasOppositeValue(coord, k)));
}

Entry ArrayPlaces::entryAt(const ThreadCoord& coord) const {
    const Entries& entries = *pass_.entries;
    const ir::Value row = positionAlong(entries.rowAxis, coord, 0).value;
    const ir::Value column = positionAlong(entries.columnAxis, coord, 0).value;
    if (view_.operand.isMatrix) {
        return entries.at(row, column);
    }
    const ir::Value number = view_.operand.isSeparate ? row + column : context_.kernel.entry;
    const bool isKeptEntry = pass_.takesOneEntry && view_.marksAbsent;
    return {row, column, number, context_.builder.boolean(false),
            isKeptEntry ? entries.isPresent(number) : context_.builder.boolean(true)};
}

std::int64_t ArrayPlaces::stepOf(std::size_t offset, int axis) const {
    const AxisMap& map = view_.axes[axis];
    return offset == 0 ? map.line.stride : map.steps.empty() ? 0 : map.steps[offset - 1];
}

void ArrayPlaces::advance(Location& location, int axis, ir::Value elements) const {
    for (std::size_t offset = 0; offset < location.offsets.size(); ++offset) {
        location.offsets[offset] = location.offsets[offset] + elements * stepOf(offset, axis);
    }
}

ArrayPlaces::Mapped ArrayPlaces::mappedAlong(int axis, const Position& position, const ThreadCoord& coord,
                                             int k) const {
    ir::Builder& builder = context_.builder;
    const AxisMap& map = view_.axes[axis];
    const ir::Value isBehind =
        map.behind > 0 ? position.isAtLeast(map.length - map.behind) : builder.boolean(false);
    const bool hasGap = map.behind == 0 || map.ahead + map.behind < map.length;
    const Position wrap =
        select(isBehind, constantPosition(builder, -map.length), constantPosition(builder, 0));
    Position t = (position + wrap).given({-map.behind, map.ahead - 1}) * map.scale + map.shift;
    for (const AxisMap::Link& link : map.links) {
        t = t + positionAlong(link.axis, coord, k) * link.step;
    }
    return {t, hasGap ? either(position.isBelow(map.ahead), isBehind) : builder.boolean(true), isBehind,
            wrap.value};
}

std::pair<Position, ir::Value> ArrayPlaces::termAlong(int axis, const ThreadCoord& coord, int k) const {
    const Mapped mapped = mappedAlong(axis, positionAlong(axis, coord, k), coord, k);
    return {mapped.t, mapped.exists};
}

ir::Value ArrayPlaces::linearPart(std::size_t offset, const std::vector<bool>& isSummed,
                                  const ThreadCoord& coord, int k) const {
    const auto stepAlong = [&](int axis) {
        return isSummed[axis] ? stepOf(offset, axis) * view_.axes[axis].scale : 0;
    };
    if (!coord.isPlaced()) {
        return coord.sum([&](int d) { return stepAlong(pass_.digits[d].axis) * pass_.weightIn(view_, d); },
                         k);
    }
    ir::Value sum = context_.builder.integer(0);
    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        sum = sum + positionAlong(axis, coord, k).value * stepAlong(axis);
    }
    return sum;
}

void ArrayPlaces::placeAlong(Location& location, int axis, const Position& position, bool isSummed) const {
    const AxisMap& map = view_.axes[axis];
    const auto [t, exists, isBehind, wrap] = mappedAlong(axis, position, *location.coord, location.k);
    location.exists = both(location.exists, exists);
    if (map.negateBehind) {
        location.negations.push_back(isBehind);
    }
    location.offsets.front() = location.offset() + map.line.factorStart.value_or(0) * map.line.stride;
    if (isSummed) {
        advance(location, axis, wrap * map.scale + (map.shift - map.line.first));
        location.exists =
            both(location.exists, map.line.variableCount ? isWithinCall(context_.kernel, map.line, t)
                                                         : t.isWithin(map.line.support));
    } else {
        location.unresolved.push_back({axis, t});
    }
    if (map.line.chirp.length > 0) {
        location.chirped.push_back({axis, t});
    }
}

Location ArrayPlaces::locate(const ThreadCoord& coord, int k, ir::Value isMirrored) const {
    ir::Builder& builder = context_.builder;

    // Along an axis whose element is linear in the digits, the digits go straight into one weighted sum for
    // each offset. Only the other axes need their own index for that, which `forEachElement` resolves.
    std::vector<bool> isSummed(view_.axes.size());
    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        const AxisMap& map = view_.axes[axis];
        if (!map.isIndirect && map.line.isLinear() && (isMirrored.is(0) || !map.isTransformed)) {
            isSummed[axis] = true;
            for (const AxisMap::Link& link : map.links) {
                isSummed[link.axis] = true;
            }
        }
    }

    const Entry entry = entryAt(coord);
    Location location{&coord, k, entry, entry.isPresent, builder.boolean(true), builder.boolean(true)};
    for (std::size_t offset = 0; offset <= (view_.operand.needsCoordinates() ? pass_.coordinates.size() : 0);
         ++offset) {
        location.offsets.push_back(linearPart(offset, isSummed, coord, k) + (offset == 0 ? view_.origin : 0));
    }
    if (const std::optional<int> d = pass_.itemDigit(); d && view_.isSliced) {
        location.offsets.front() =
            location.offset() +
            context_.kernel.firstItem() * -(pass_.digits[*d].extent.perCount * pass_.strideIn(view_, *d));
    }
    if (view_.operand.isMatrix) {
        advance(location, pass_.entries->rowAxis, entry.row);
        advance(location, pass_.entries->columnAxis, entry.column);
    }
    if (view_.savedBytes > 0) {
        const Entries& entries = *pass_.entries;
        const bool hasColumns = view_.axes[entries.columnAxis].line.count > 1;
        advance(location, hasColumns ? entries.columnAxis : entries.rowAxis,
                entries.rankOf(entry.number) - entry.number);
    }

    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        if (!view_.axes[axis].isIndirect) {
            placeAlong(location, axis, mirroredAlong(axis, coord, k, isMirrored), isSummed[axis]);
        }
    }
    return location;
}

void ArrayPlaces::forEachElement(Location location, const std::function<void(const Location&)>& visit) const {
    if (location.unresolved.empty() || location.exists.is(0)) {
        if (view_.operand.addressing && !location.exists.is(0)) {
            const Evaluation address(context_, *view_.operand.addressing, {}, location, location.exists);
            location.offsets.front() = address.parts().front();
            location.exists = address.condition();
        }
        visit(location);
        return;
    }
    const Location::Index next = location.unresolved.back();
    location.unresolved.pop_back();

    const Line& line = view_.axes[next.axis].line;
    const auto visitTerm = [&](const Position& t, ir::Value condition) {
        const UnspacedIndex index = unspacedIndexOf(line, t, location.entry.isFlipped);
        const Term term = line.variableCount ? variableTermOf(context_.kernel, index.line, index.t)
                                             : termOf(index.line, index.t);
        Location resolved = location;
        advance(resolved, next.axis, term.element);
        resolved.exists = both(location.exists, both(both(condition, index.exists), term.exists));
        resolved.isStored = both(location.isStored, term.isStored);
        resolved.negations.push_back(
            both(term.isOddSide, pass_.entries->isOdd(location.entry.number, next.axis)));
        forEachElement(std::move(resolved), visit);
    };
    if (line.variablePeriod) {
        forEachVariablyFolded(context_.kernel, line, next.t, visitTerm);
    } else {
        forEachFolded(line, next.t, visitTerm);
    }
}

bool ArrayPlaces::foldsSeveral(const Location& location) const {
    return !location.exists.is(0) &&
           std::ranges::any_of(location.unresolved, [&](const Location::Index& index) {
               return sumsTerms(view_.axes[index.axis].line);
           });
}

} // namespace gpuconv::fusion
