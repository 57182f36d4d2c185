#include "ir/reals.hpp"

#include "support/bit_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gpuconv::ir {
namespace {

constexpr std::int32_t floatInfinity = 0x7F800000;
constexpr std::int32_t doubleInfinity = 0x7FF00000; ///< The upper 32 bits of a double's infinity.
constexpr std::int32_t allButSign = 0x7FFFFFFF;

Value toFloat(Value bits) {
    return fromBits(bits, bits, Scalar::Float32);
}

/// A float's bits without its sign, clamped to at most `bound` so that later sums stay within 32 bits.
Value magnitudeBelow(Value a, std::int32_t bound) {
    const Value magnitude = bitAnd(bitsOf(a), allButSign);
    Builder& builder = *a.builder;
    return builder.pure(Op::Select, Scalar::Int32, {magnitude < bound, magnitude, builder.integer(bound)},
                        {0, static_cast<double>(bound)});
}

/// The nearest whole real, with ties to even. It stands in for `rounded`, which Mesa's lavapipe gets wrong
/// for a double.
Value roundedByFloor(Value a) {
    Builder& builder = *a.builder;
    const Value half = builder.real(0.5, a.type());
    const Value below = builder.pure(Op::Floor, a.type(), {a});
    const Value isOdd = builder.pure(Op::Floor, a.type(), {below * half}) < below * half;
    const Value excess = settled(a - below);
    const Value goesUp = either(half < excess, both(isOdd, equal(excess, half)));
    return select(goesUp, below + builder.real(1, a.type()), below);
}

/// Shifts a non-negative integer right by `places`, rounding to nearest with ties to even.
Value roundedOff(Value magnitude, int places) {
    return shiftedRight(magnitude + bitAnd(shiftedRight(magnitude, places), 1) + ((1 << (places - 1)) - 1),
                        places);
}

/// `saturated` for a float and a range of at most 16 bits, with no conversion, which GPUs are slow at. Floats
/// near 1.5 * 2^23 are 1 apart, so adding that rounds, and leaves the integer in the low bits of the sum.
/// The bits of any other sum lie beyond those, on the same side.
Value saturatedByAdding(Value a, Range range) {
    Builder& builder = *a.builder;
    constexpr float rounder = 0x1.8p23F;
    constexpr auto zero = std::bit_cast<std::int32_t>(rounder);
    const Value least = builder.integer(zero + static_cast<std::int64_t>(range.low));
    const Value most = builder.integer(zero + static_cast<std::int64_t>(range.high));
    const Value sum = bitsOf(settled(a) + builder.real(rounder, a.type()));

    // A NaN with its sign bit set lies below the range, so it needs a test only if the least value is not 0.
    const Value tested = range.low == 0 ? sum : bitAnd(sum, allButSign);
    const Value number = select(tested < floatInfinity + 1, sum, builder.integer(zero));
    const Value raised = select(least < number, number, least);
    return builder.pure(Op::Add, Scalar::Int32, {select(raised < most, raised, most), builder.integer(-zero)},
                        range);
}

/// The sign bit of a float or a double, moved to bit 15, where 16-bit reals have theirs.
Value signOfHalf(Value a) {
    return bitAnd(shiftedRight(bitsOf(a), 16), 0x8000);
}

/// Converts a real to a float. A double is rounded to odd, so that rounding the float again, to 16 bits,
/// gives what one rounding of the double would.
Value narrowed(Value a) {
    if (a.type() == Scalar::Float32) {
        return a;
    }
    const Value narrow = settled(convert(a, Scalar::Float32));
    Builder& builder = *a.builder;
    const Value back = absolute(convert(narrow, Scalar::Float64));
    const Value step = select(back < absolute(a), builder.integer(1),
                              select(absolute(a) < back, builder.integer(-1), builder.integer(0)));
    const Value stepped = builder.pure(Op::Add, Scalar::Int32, {bitsOf(narrow), step}, anyWord);
    return select(bitAnd(bitsOf(narrow), 1) < 1, toFloat(stepped), narrow);
}

/// The 16 bits that an instruction for two floats gives for one.
Value packedAlone(Op op, Value a) {
    return a.builder->pure(op, Scalar::Int32, {a, a.builder->real(0, Scalar::Float32)}, {0, 0xFFFF});
}

/// A bitwise operation in the wider type of its operands.
Value bitwise(Op op, Value a, Value b, Range range) {
    Builder& builder = *a.builder;
    const Scalar type = std::max(a.type(), b.type());
    const auto widened = [&](Value each) {
        return each.type() == type ? each : builder.pure(Op::Cast, type, {each}, builder.range(each));
    };
    const Value result = builder.pure(op, type, {widened(a), widened(b)}, range);
    return integerTypeFor(range) < type ? builder.pure(Op::Cast, Scalar::Int32, {result}, range) : result;
}

} // namespace

Value realConstant(Builder& builder, double value, Scalar type) {
    const bool isWide = type == Scalar::Float64;
    if (std::abs(value) <=
        (isWide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max())) {
        return builder.real(value, type);
    }
    const Value high = builder.integer((isWide ? doubleInfinity : floatInfinity) +
                                       (std::isnan(value) ? (isWide ? 1 << 19 : 1 << 22) : 0));

    // A compiler that assumes finite math would drop a constant that it could see through.
    const Value special = settled(fromBits(high, builder.integer(0), type));
    return value < 0 ? -special : special;
}

Value bitsOf(Value a) {
    return a.builder->pure(Op::Bits, Scalar::Int32, {a}, anyWord);
}

Value lowBitsOf(Value a) {
    return a.builder->pure(Op::LowBits, Scalar::Int32, {a}, anyWord);
}

Value fromBits(Value high, Value low, Scalar type) {
    return type == Scalar::Float64 ? high.builder->pure(Op::FromBits, type, {high, low})
                                   : high.builder->pure(Op::FromBits, type, {high});
}

Value bitAnd(Value a, Value b) {
    return bitwise(Op::BitAnd, a, b, boundsOfAnd(a.builder->range(a), a.builder->range(b)));
}

Value bitAnd(Value a, std::int32_t mask) {
    return bitAnd(a, a.builder->integer(mask));
}

Value bitXor(Value a, Value b) {
    return bitwise(Op::BitXor, a, b, boundsOfXor(a.builder->range(a), a.builder->range(b)));
}

Value shiftedLeft(Value a, int places) {
    return a.builder->pure(Op::ShiftLeft, Scalar::Int32, {a, a.builder->integer(places)}, anyWord);
}

Value shiftedRight(Value a, int places) {
    const Range range = a.builder->range(a);
    return a.builder->pure(
        Op::ShiftRight, a.type(), {a, a.builder->integer(places)},
        {std::floor(std::ldexp(range.low, -places)), std::floor(std::ldexp(range.high, -places))});
}

Value isNan(Value a) {
    return negation(equal(a, a));
}

Value isFinite(Value a) {
    return a.isConstant() ? a.builder->boolean(true)
                          : bitAnd(bitsOf(a), allButSign) <
                                (a.type() == Scalar::Float64 ? doubleInfinity : floatInfinity);
}

Value absolute(Value a) {
    return select(isNegative(a), -a, a);
}

Value isNegative(Value a) {
    return a.isConstant() ? a.builder->boolean(a.instruction().real < 0) : bitsOf(a) < 0;
}

Value minusZero(Builder& builder, Scalar type) {
    return settled(fromBits(shiftedLeft(builder.integer(1), 31), builder.integer(0), type));
}

Value isMinusZero(Value a) {
    return a.isConstant() ? a.builder->boolean(false) : bitsOf(a) < -allButSign;
}

Value rounded(Value a) {
    return a.builder->pure(Op::Round, a.type(), {a});
}

Value saturated(Value a, std::int64_t low, std::int64_t high) {
    Builder& builder = *a.builder;
    const Range range{static_cast<double>(low), static_cast<double>(high)};
    const Scalar type = integerTypeFor(range);
    if (!isReal(a.type())) {
        const Range given = builder.range(a);
        if (type == Scalar::Int64 && low < 0) {
            return a;
        }
        const Value held =
            select(a < low, builder.integer(low), select(a < high + 1, a, builder.integer(high)));
        return builder.pure(
            Op::Cast, type, {held},
            {std::clamp(given.low, range.low, range.high), std::clamp(given.high, range.low, range.high)});
    }

    if (a.type() == Scalar::Float32 && range.high - range.low < 1 << 16) {
        return saturatedByAdding(a, range);
    }
    // The lowest value and the one after the highest are exact as reals.
    const Value whole = a.type() == Scalar::Float64 ? roundedByFloor(a) : rounded(a);
    const Value least = builder.real(range.low, a.type());
    const Value isBelowTop = whole < builder.real(range.high + 1, a.type());
    const Value safe = select(isBelowTop, select(least < whole, whole, least), builder.real(0, a.type()));
    return select(either(isBelowTop, isNan(a)), builder.pure(Op::Cast, type, {safe}, range),
                  builder.integer(high));
}

Value fromHalf(Value bits) {
    Builder& builder = *bits.builder;
    if (builder.packs) {
        return builder.pure(Op::UnpackHalf, Scalar::Float32, {bits});
    }
    const Value magnitude = bitAnd(bits, 0x7FFF);
    const Value bias = select(magnitude < 0x7C00, builder.integer(112 << 23), builder.integer(224 << 23));
    const Value value = select(magnitude < 0x400,
                               convert(magnitude, Scalar::Float32) * builder.real(0x1p-24, Scalar::Float32),
                               toFloat(magnitude * (1 << 13) + bias));
    return select(bits < 0x8000, value, -value);
}

Value toHalf(Value a) {
    Builder& builder = *a.builder;
    a = narrowed(a);
    if (builder.packs) {
        return packedAlone(Op::PackHalves, a);
    }
    constexpr std::int32_t leastNormal = 113 << 23;
    const Value magnitude = magnitudeBelow(a, 143 << 23);

    // Floats from 1/2 to 1 are 2^-24 apart, as subnormal halves are. So adding 1/2 rounds a tiny value, and
    // leaves the bits of its half at the low end of the sum.
    const Value tiny = bitAnd(bitsOf(toFloat(magnitude) + builder.real(0.5, Scalar::Float32)), 0x7FF);
    const Value bits = select(magnitude < leastNormal, tiny, roundedOff(magnitude, 13) + -(112 << 10));
    return select(isNan(a), builder.integer(0x7E00), bits) + signOfHalf(a);
}

Value fromBFloat(Value bits) {
    return toFloat(shiftedLeft(bits, 16));
}

Value toBFloat(Value a) {
    a = narrowed(a);
    Builder& builder = *a.builder;
    if (builder.packs) {
        return packedAlone(Op::PackBFloats, a);
    }
    const Value bits = select(isNan(a), builder.integer(0x7FC00000), bitsOf(a));
    const Value half = bitAnd(shiftedRight(bits, 16), 1) + 0x7FFF;
    return bitAnd(shiftedRight(builder.pure(Op::Add, Scalar::Int32, {bits, half}, anyWord), 16), 0xFFFF);
}

} // namespace gpuconv::ir
