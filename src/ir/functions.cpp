#include "ir/functions.hpp"

#include "ir/reals.hpp"
#include "support/wide.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace gpuconv::ir {
namespace {

using wide::halfPi;
using wide::logOfTwo;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

bool isWide(Value a) {
    return a.type() == Scalar::Float64;
}

/// A real constant of the same type as `like`.
Value constant(Value like, double value) {
    return realConstant(*like.builder, value, like.type());
}

/// `value` where the condition holds, and otherwise NaN. The functions set their NaNs in this way after their
/// last selection between reals, because a Vulkan driver may turn that into a minimum that drops a NaN.
Value nanUnless(Value condition, Value value) {
    return select(condition, value, constant(value, notANumber));
}

/// The nearest whole real; ties may go either way. It avoids `rounded` for a double, which Mesa's lavapipe
/// gets wrong.
Value nearestWhole(Value a) {
    return isWide(a) ? floor(a + constant(a, 0.5)) : rounded(a);
}

/// The sum of coefficient(n) x^n, for n below `terms`.
Value series(Value x, int terms, const std::function<double(int)>& coefficient) {
    Value sum = constant(x, coefficient(terms - 1));
    for (int n = terms - 2; n >= 0; --n) {
        sum = multiplyAdd(sum, x, constant(x, coefficient(n)));
    }
    return sum;
}

double overFactorial(int n) {
    return n <= 1 ? 1 : overFactorial(n - 1) / n;
}

double alternating(int n) {
    return n % 2 == 0 ? 1 : -1;
}

/// a - n c, for a whole n, with little rounding error (Cody and Waite's reduction). The constant c is split
/// into `pieces`, of which all but the last have so few bits that their products with n are exact.
Value reduced(Value a, Value n, Wide c, int pieces) {
    const int bits = isWide(a) ? 24 : 9;
    for (int piece = 1; piece < pieces; ++piece) {
        const double part = std::ldexp(std::trunc(std::ldexp(c.high(), piece * bits - 1)), 1 - piece * bits);
        c = c - part;
        a = settled(a + n * constant(a, -part));
    }
    return settled(a + n * constant(a, -c.high()));
}

/// The real whose neighbours are `spacing` apart on both sides. Adding it rounds a smaller one to that
/// spacing.
Value rounderTo(Value like, double spacing) {
    return constant(like, spacing * (isWide(like) ? 0x1.8p52 : 0x1.8p23));
}

/// The multiple of `spacing` that is nearest to `a`, if that is below 2^22 spacings. GPUs take eight times as
/// long for an instruction that rounds or converts as for an addition.
Value roundedByAdding(Value a, double spacing) {
    return settled(settled(a + rounderTo(a, spacing)) - rounderTo(a, spacing));
}

/// An integer whose low 16 bits are those of a small whole real.
Value lowBitsOfWhole(Value whole) {
    const Value sum = settled(whole + rounderTo(whole, 1));
    return isWide(whole) ? lowBitsOf(sum) : bitsOf(sum);
}

/// `a`, negated if `quadrant` is 2 or 3, modulo 4.
Value signedFor(Value a, Value quadrant) {
    const Value high = bitXor(bitsOf(a), shiftedLeft(bitAnd(quadrant, 2), 30));
    return fromBits(high, isWide(a) ? lowBitsOf(a) : high, a.type());
}

/// 2^exponent, built from its bits. The result must be a normal number of `type`.
Value powerOfTwo(Value exponent, Scalar type) {
    const Value high =
        type == Scalar::Float64 ? shiftedLeft(exponent + 1023, 20) : shiftedLeft(exponent + 127, 23);
    return fromBits(high, exponent.builder->integer(0), type);
}

/// sin(a + quarters pi / 2), for 0 or 1 quarters. The sine and the cosine of one argument share nearly all
/// these instructions.
Value turnedSine(Value a, int quarters) {
    const Value n = nearestWhole(a * constant(a, 1 / halfPi.high()));
    const Value exact = reduced(a, n, halfPi, 4);

    // The reduction fails for a huge argument. Clamping its result keeps the sine bounded even then.
    const Value one = constant(a, 1);
    const Value r = nanUnless(isFinite(a), select(one < exact, one, select(exact < -one, -one, exact)));
    const Value square = r * r;
    const Value odd = multiplyAdd(
        r * square,
        series(square, isWide(a) ? 8 : 4, [](int k) { return -alternating(k) * overFactorial(2 * k + 3); }),
        r);
    const Value even =
        series(square, isWide(a) ? 9 : 6, [](int k) { return alternating(k) * overFactorial(2 * k); });

    const Value quadrant = bitAnd(lowBitsOfWhole(settled(n - roundedByAdding(n, 4))), 3);
    const Value isEven = bitAnd(quadrant, 1) < 1;
    return signedFor(quarters == 0 ? select(isEven, odd, even) : select(isEven, even, odd),
                     quadrant + quarters);
}

} // namespace

Value squareRoot(Value a) {
    return a.builder->pure(Op::SquareRoot, a.type(), {a});
}

Value floor(Value a) {
    return a.builder->pure(Op::Floor, a.type(), {a});
}

Value exponential(Value a) {
    const Value bound = constant(a, isWide(a) ? 750 : 110);
    const Value x = select(a < bound, select(-bound < a, a, -bound), bound);
    const Value n = roundedByAdding(x * constant(a, 1 / logOfTwo.high()), 1);
    const Value value = series(reduced(x, n, logOfTwo, 2), isWide(a) ? 14 : 8, overFactorial);

    // 2^n alone may be out of range. As two factors, it overflows or underflows only where the result does.
    const Value exponent = bitAnd(lowBitsOfWhole(settled(n + constant(a, 2048))), 4095) + -2048;
    const Value half = shiftedRight(exponent, 1);
    return select(isNan(a), a,
                  settled(settled(value) * powerOfTwo(half, a.type())) *
                      powerOfTwo(exponent - half, a.type()));
}

Value logarithm(Value a) {
    Builder& builder = *a.builder;
    const Value isTiny = a < constant(a, 0x1p-100);
    const Value isHuge = constant(a, 0x1p100) < a;
    const Value scaled = settled(
        a * select(isTiny, constant(a, 0x1p64), select(isHuge, constant(a, 0x1p-64), constant(a, 1))));

    // Write `scaled` as m 2^exponent, with m between 1 / sqrt 2 and sqrt 2.
    const Value bits = bitAnd(bitsOf(scaled * constant(a, std::numbers::sqrt2)), 0x7FFFFFFF);
    const Value exponent = isWide(a) ? shiftedRight(bits, 20) + -1023 : shiftedRight(bits, 23) + -127;
    const Value m = settled(scaled * powerOfTwo(-exponent, a.type()));
    const Value n = convert(exponent + select(isTiny, builder.integer(-64),
                                              select(isHuge, builder.integer(64), builder.integer(0))),
                            a.type());

    // log m = 2 atanh s.
    const Value s = settled(m - constant(a, 1)) / (m + constant(a, 1));
    const Value ofMantissa = s * series(s * s, isWide(a) ? 11 : 5, [](int k) { return 2.0 / (2 * k + 1); });
    const Value value = multiplyAdd(n, constant(a, logOfTwo.high()), ofMantissa);

    const Value special = select(equal(a, constant(a, 0)), constant(a, -infinity),
                                 select(constant(a, 0) < a, a, constant(a, notANumber)));
    return select(both(constant(a, 0) < a, isFinite(a)), value, special);
}

Value sine(Value a) {
    return turnedSine(a, 0);
}

Value cosine(Value a) {
    return turnedSine(a, 1);
}

Value arcTangent(Value y, Value x) {
    const Value one = constant(x, 1);
    const Value isSteep = absolute(x) < absolute(y);
    const Value less = select(isSteep, absolute(x), absolute(y));
    const Value more = select(isSteep, absolute(y), absolute(x));
    const Value ratio =
        select(equal(less, more), select(equal(more, constant(x, 0)), more, one), settled(less / more));

    // atan t = pi / 4 + atan((t - 1) / (t + 1)) brings the argument below tan(pi / 8).
    const Value isTurned = constant(x, std::numbers::sqrt2 - 1) < ratio;
    const Value t = select(isTurned, settled(ratio - one) / (ratio + one), ratio);
    const Value near =
        t * series(t * t, isWide(x) ? 21 : 9, [](int k) { return alternating(k) / (2 * k + 1); });

    Value angle = select(isTurned, constant(x, halfPi.high() / 2) + near, near);
    angle = select(isSteep, constant(x, halfPi.high()) - angle, angle);
    angle = select(isNegative(x), constant(x, 2 * halfPi.high()) - angle, angle);
    return nanUnless(both(equal(x, x), equal(y, y)), select(isNegative(y), -angle, angle));
}

} // namespace gpuconv::ir
