#include "fusion/array_access.hpp"

#include "fusion/accumulator.hpp"
#include "fusion/line_access.hpp"

namespace gpuconv::fusion {

struct ArrayAccess::Location {
    struct Index {
        int axis;
        Position t;
    };

    Entry entry;
    ir::Value offset;
    ir::Value exists;
    ir::Value isStored;
    std::vector<ir::Value> negations;
    std::vector<Index> unresolved; ///< Along the axes that the offset does not count yet.
    std::vector<Index> chirped;
};

Position ArrayAccess::positionAlong(int axis, const Site& site, int k) const {
    return axis < 0 || view_.axes[axis].length == 1 ? constantPosition(frame_.builder, 0)
                                                    : site.position(axis, k);
}

/// The channel of a vector counts as its entry.
Entry ArrayAccess::entryAt(const Site& site) const {
    const Entries& entries = *pass_.entries;
    const ir::Value row = positionAlong(entries.rowAxis, site, 0).value;
    const ir::Value column = positionAlong(entries.columnAxis, site, 0).value;
    if (view_.operand.isMatrix) {
        return entries.at(row, column);
    }
    const ir::Value number = view_.operand.isSeparate ? row + column : frame_.entry;
    return {row, column, number, frame_.builder.boolean(false), frame_.builder.boolean(true)};
}

ArrayAccess::Location ArrayAccess::locate(const Site& site, int k) const {
    // Digits are only split apart along the axes whose elements are not a sum of them.
    std::vector<bool> isSummed(view_.axes.size());
    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        if (const AxisMap& map = view_.axes[axis]; !map.isIndirect && map.line.isLinear()) {
            isSummed[axis] = isSummed[map.link < 0 ? axis : map.link] = true;
        }
    }
    const auto stride = [&](int d) { return isSummed[pass_.digits[d].axis] ? pass_.strideIn(view_, d) : 0; };

    const Entry entry = entryAt(site);
    Location location{entry, site.sum(stride, k) + view_.origin, entry.isPresent,
                      frame_.builder.boolean(true)};
    if (view_.operand.isMatrix) {
        location.offset = location.offset + entry.row * view_.axes[pass_.entries->rowAxis].line.stride +
                          entry.column * view_.axes[pass_.entries->columnAxis].line.stride;
    }

    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        const AxisMap& map = view_.axes[axis];
        if (map.isIndirect) {
            continue;
        }
        const Position position = positionAlong(axis, site, k);
        const ir::Value isBehind =
            map.behind > 0 ? position.isAtLeast(map.length - map.behind) : frame_.builder.boolean(false);
        const bool isFull = map.behind > 0 && map.ahead + map.behind == map.length;
        if (!isFull) {
            location.exists = both(location.exists, either(position.isBelow(map.ahead), isBehind));
        }
        if (map.negateBehind) {
            location.negations.push_back(isBehind);
        }

        const Position wrap = select(isBehind, constantPosition(frame_.builder, -map.length),
                                     constantPosition(frame_.builder, 0));
        const Position t = (position + wrap).given({-map.behind, map.ahead - 1}) + map.shift +
                           positionAlong(map.link, site, k) * map.linkStep;
        if (isSummed[axis]) {
            location.offset = location.offset + (wrap.value + (map.shift - map.line.first)) * map.line.stride;
            location.exists = both(location.exists, t.isWithin(map.line.support));
        } else {
            location.unresolved.push_back({axis, t});
        }
        if (map.line.chirp.length > 0) {
            location.chirped.push_back({axis, t});
        }
    }
    return location;
}

void ArrayAccess::forEachElement(Location location, const std::function<void(const Location&)>& visit) const {
    if (location.unresolved.empty() || location.exists.is(0)) {
        visit(location);
        return;
    }
    const Location::Index next = location.unresolved.back();
    location.unresolved.pop_back();

    const Line& line = view_.axes[next.axis].line;
    forEachFolded(line, next.t, [&](const Position& t, ir::Value condition) {
        const Term term = termOf(line, t, location.entry.isFlipped);
        Location resolved = location;
        resolved.offset = location.offset + term.element * line.stride;
        resolved.exists = both(location.exists, both(condition, term.exists));
        resolved.isStored = both(location.isStored, term.isStored);
        resolved.negations.push_back(
            both(term.isOddSide, pass_.entries->isOdd(location.entry.number, next.axis)));
        forEachElement(std::move(resolved), visit);
    });
}

void ArrayAccess::forEachPart(const Site& site, const std::function<void(int)>& visit) const {
    const ir::Value number = buffers_.size() > 1 ? entryAt(site).number : frame_.builder.integer(0);
    for (int part = 0; part < std::ssize(buffers_); ++part) {
        if (buffers_[part] >= 0) {
            frame_.builder.when(both(number >= part, number < part + 1), [&] { visit(buffers_[part]); });
        }
    }
}

/// With its signs and its chirps.
fft::Complex ArrayAccess::weighted(fft::Complex value, const Location& location) const {
    for (const ir::Value isNegated : location.negations) {
        value = select(isNegated, -value, value);
    }
    for (const auto& [axis, t] : location.chirped) {
        if (location.exists.is(0)) {
            break;
        }
        const Chirp& chirp = view_.axes[axis].line.chirp;
        const ir::Value reduced =
            select(location.exists, t.modulo(2 * chirp.length).value, frame_.builder.integer(0));
        const fft::Complex root =
            frame_.twiddles.root(frame_.table, reduced * reduced % (2 * chirp.length), 2 * chirp.length);
        value = value * (chirp.sign < 0 ? root : conj(root));
        if (chirp.halvesOwnMirrors) {
            value = select(reduced * 2 % chirp.length < 1, value * frame_.constant(0.5).re, value);
        }
    }
    return value;
}

fft::Complex ArrayAccess::loadElement(int buffer, const Location& location) const {
    const fft::Complex zero = frame_.constant(0);
    if (view_.operand.isOnes) {
        return weighted(select(location.exists, frame_.constant(1), zero), location);
    }

    const std::vector<ir::Value> parts =
        frame_.builder.load(buffer, location.offset, both(location.exists, location.isStored));
    fft::Complex value{convert(parts[0], frame_.scalar()),
                       parts.size() > 1 ? convert(parts[1], frame_.scalar()) : zero.im};
    value = select(both(location.exists, negation(location.isStored)),
                   frame_.constant(view_.operand.constant), value);
    value = select(location.entry.isFlipped, conj(value), value);
    return weighted(view_.operand.isConjugated ? conj(value) : value, location);
}

fft::Complex ArrayAccess::loadValue(int buffer, const Location& location) const {
    const bool sums = std::ranges::any_of(location.unresolved, [&](const Location::Index& index) {
        return sumsTerms(view_.axes[index.axis].line);
    });
    if (sums && !location.exists.is(0)) {
        Accumulator sum(frame_.builder, frame_.scalar(), Accumulator::Kind::Compensated);
        forEachElement(location, [&](const Location& element) { sum.add(loadElement(buffer, element)); });
        return sum.read();
    }
    fft::Complex value;
    forEachElement(location, [&](const Location& element) { value = loadElement(buffer, element); });
    return value;
}

Values ArrayAccess::load(const Site& site, int count) const {
    Values values(count);
    if (!view_.operand.isSeparate) {
        for (int k = 0; k < count; ++k) {
            values[k] = loadValue(buffers_.front(), locate(site, k));
        }
        return values;
    }

    std::vector<Variable> loaded;
    std::generate_n(std::back_inserter(loaded), count,
                    [&] { return Variable(frame_.builder, frame_.scalar()); });
    std::vector<bool> isZero(count, true);
    forEachPart(site, [&](int buffer) {
        for (int k = 0; k < count; ++k) {
            if (const Location location = locate(site, k); !location.exists.is(0)) {
                loaded[k].assign(loadValue(buffer, location));
                isZero[k] = false;
            }
        }
    });
    for (int k = 0; k < count; ++k) {
        values[k] = isZero[k] ? frame_.constant(0) : loaded[k].read();
    }
    return values;
}

void ArrayAccess::store(const Site& site, const Values& values) const {
    forEachPart(site, [&](int buffer) {
        for (int k = 0; k < std::ssize(values); ++k) {
            forEachElement(locate(site, k), [&](const Location& element) {
                const fft::Complex value = weighted(values[k], element);
                std::vector<ir::Value> parts{convert(value.re, scalarOf(view_.type()))};
                if (isComplex(view_.type())) {
                    parts.push_back(
                        convert(view_.operand.isConjugated ? -value.im : value.im, scalarOf(view_.type())));
                }
                frame_.builder.store(buffer, element.offset, parts, element.exists);
            });
        }
    });
}

void ArrayAccess::prefetch(const Site& site, ir::Value thread) const {
    const Stage& stage = site.stage();
    const Digit& digit = pass_.digits[stage.digit];
    const std::int64_t live = view_.axes[digit.axis].ahead;
    const std::int64_t values = std::min<std::int64_t>(stage.butterfly.radix, ceilDivide(live, digit.weight));
    const std::int64_t perLine = lineBytes / sizeOf(view_.type());

    const Location first = locate(site, 0);
    for (std::int64_t skipped = 0; skipped < values; skipped += perLine) {
        const ir::Value k = thread % perLine + skipped;
        const ir::Value isLive =
            both(k < values, site.position(digit.axis, 0).value + k * digit.weight < live);
        site.builder().prefetch(buffers_.front(), first.offset + k * pass_.strideIn(view_, stage.digit),
                                both(first.exists, isLive));
    }
}

} // namespace gpuconv::fusion
