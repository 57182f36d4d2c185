#include "fusion/array_access.hpp"

namespace gpuconv::fusion {

struct ArrayAccess::Location {
    /// An axis with more elements than its period.
    struct Wrap {
        const AxisMap* map;
        ir::Value firstElement;
    };

    ir::Value index;
    ir::Value exists;
    ir::Value keepsSign;
    std::vector<Wrap> wraps;
};

ArrayAccess::Location ArrayAccess::locate(const Site& site, int k) const {
    const auto affineStride = [&](int digit) {
        return view_.axes[pass_.digits[digit].axis].isAffine() ? pass_.strideIn(view_, digit) : 0;
    };
    const ir::Value yes = site.builder().boolean(true);
    Location location{site.sum(affineStride, k) + view_.origin, yes, yes, {}};

    for (int axis = 0; axis < std::ssize(view_.axes); ++axis) {
        const AxisMap& map = view_.axes[axis];
        const Position position = site.position(axis, k);
        const ir::Value isAhead = position.isBelow(map.ahead);
        if (map.isAffine()) {
            location.index = location.index + map.shift * map.stride;
            location.exists = both(location.exists, isAhead);
            continue;
        }

        ir::Value element = position.value + map.shift;
        ir::Value isLive = isAhead;
        if (map.behind > 0) {
            element = select(isAhead, element, element + -map.length);
            isLive = either(isAhead, position.isAtLeast(map.length - map.behind));
            location.keepsSign = map.negateBehind ? isAhead : location.keepsSign;
        }
        if (map.period > 0) {
            element = element % map.period;
            if (map.count < map.period) {
                isLive = both(isLive, element < map.count);
            } else if (map.count > map.period) {
                location.wraps.push_back({&map, element});
            }
        }
        location.index = location.index + element * map.stride;
        location.exists = both(location.exists, isLive);
    }
    return location;
}

fft::Complex ArrayAccess::loadElement(ir::Value index, ir::Value exists) const {
    const ir::Scalar scalar = scalarOf(pass_.type);
    const std::vector<ir::Value> parts = index.builder->load(buffer_, index, exists);
    return {convert(parts[0], scalar),
            parts.size() > 1 ? convert(parts[1], scalar) : index.builder->real(0, scalar)};
}

/// Any number of elements may wrap onto one position, so their sum is compensated (Kahan).
fft::Complex ArrayAccess::loadWrapped(const Location& location) const {
    ir::Builder& builder = *location.index.builder;
    const ir::Value zero = builder.real(0, scalarOf(pass_.type));

    struct Accumulator {
        ir::Value sum;
        ir::Value excess;
    };
    std::vector<Accumulator> parts(isComplex(view_.type) ? 2 : 1);
    for (Accumulator& part : parts) {
        part = {builder.variable(zero), builder.variable(zero)};
    }
    const auto add = [&](const Accumulator& to, ir::Value term) {
        const ir::Value before = builder.read(to.sum);
        const ir::Value corrected = term - builder.read(to.excess);
        const ir::Value after = before + corrected;
        builder.assign(to.excess, after - before - corrected);
        builder.assign(to.sum, after);
    };

    std::int64_t copies = 1;
    for (const Location::Wrap& wrap : location.wraps) {
        copies *= ceilDivide(wrap.map->count, wrap.map->period);
    }
    builder.repeat(copies, [&](ir::Value copy) {
        ir::Value index = location.index;
        ir::Value exists = location.exists;
        for (const auto& [map, firstElement] : location.wraps) {
            const std::int64_t turns = ceilDivide(map->count, map->period);
            const ir::Value skipped = copy % turns * map->period;
            index = index + skipped * map->stride;
            exists = both(exists, firstElement + skipped < map->count);
            copy = copy / turns;
        }
        const fft::Complex term = loadElement(index, exists);
        for (std::size_t part = 0; part < parts.size(); ++part) {
            add(parts[part], part == 0 ? term.re : term.im);
        }
    });
    return {builder.read(parts[0].sum), parts.size() > 1 ? builder.read(parts[1].sum) : zero};
}

fft::Complex ArrayAccess::load(const Site& site, int k) const {
    const Location location = locate(site, k);
    const bool wraps = !location.wraps.empty() && !location.exists.is(0);
    const fft::Complex value = wraps ? loadWrapped(location) : loadElement(location.index, location.exists);
    return {select(location.keepsSign, value.re, -value.re), select(location.keepsSign, value.im, -value.im)};
}

void ArrayAccess::prefetch(const Site& site, ir::Value thread) const {
    const Stage& stage = pass_.stages.front();
    const Digit& digit = pass_.digits[stage.digit];
    const std::int64_t live = view_.axes[digit.axis].ahead;
    const std::int64_t values = std::min<std::int64_t>(stage.butterfly.radix, ceilDivide(live, digit.weight));
    const std::int64_t perLine = lineBytes / sizeOf(view_.type);

    const Location first = locate(site, 0);
    for (std::int64_t skipped = 0; skipped < values; skipped += perLine) {
        const ir::Value k = thread % perLine + skipped;
        const ir::Value isLive =
            both(k < values, site.position(digit.axis, 0).value + k * digit.weight < live);
        site.builder().prefetch(buffer_, first.index + k * pass_.strideIn(view_, stage.digit),
                                both(first.exists, isLive));
    }
}

void ArrayAccess::store(const Site& site, int k, const fft::Complex& value) const {
    const Location location = locate(site, k);
    std::vector<ir::Value> parts{convert(value.re, scalarOf(view_.type))};
    if (isComplex(view_.type)) {
        parts.push_back(convert(value.im, scalarOf(view_.type)));
    }
    site.builder().store(buffer_, location.index, parts, location.exists);
}

} // namespace gpuconv::fusion
