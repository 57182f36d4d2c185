#include "support/catch.hpp"
#include "support/elementwise.hpp"
#include "trials/dice.hpp"
#include "trials/trial.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace gpuconv::test {
namespace {

using Real = long double;
using Reals = std::vector<Real>;
using Tolerance = decltype(Elementwise::tolerance);

constexpr Real infinity = std::numeric_limits<Real>::infinity();

const Tolerance exactly;

Real epsilonOf(Type type) {
    return trials::isDouble(type) ? 0x1p-52L : 0x1p-23L;
}

/// Some units in the last place. A device may flush subnormal results to 0.
Tolerance within(Type type, Real units) {
    const Real leastNormal = trials::isDouble(type) ? 0x1p-1022L : 0x1p-126L;
    return
        [=](Exact, Exact, Exact result) { return units * epsilonOf(type) * std::abs(result) + leastNormal; };
}

/// The error of the oracle's own reduced argument, for an argument of 1. MinGW's takes pi from the x87.
#ifdef __MINGW32__
constexpr Real oracleReduction = 0x1p-68L;
#else
constexpr Real oracleReduction = 0;
#endif

/// Near a zero of the sine, the last place is that of the reduced argument.
Tolerance sineTolerance(Type type) {
    return [=](Exact a, Exact, Exact result) {
        const Real epsilon = epsilonOf(type);
        const bool isLarge = std::abs(a) > (trials::isDouble(type) ? 8e8 : 3e4);
        return 4 * epsilon * std::abs(result) +
               std::abs(a) * (epsilon * (isLarge ? 1 : 4 * epsilon) + oracleReduction);
    };
}

Tolerance powerTolerance(Type type) {
    return [=](Exact a, Exact b, Exact result) {
        return result == 0.0L ? 0 : within(type, 4 + 2 * std::abs(std::log(std::abs(result))))(a, b, result);
    };
}

/// One generic lambda is both the formula and its oracle.
template <class Function>
Elementwise ofReals(const char* name, Type type, const Tolerance& tolerance, Function function) {
    return {name, type, function,
            [=](Exact a, Exact b) {
                const std::array parts{a.real(), b.real()};
                return Exact(function(parts[0], parts[1]));
            },
            tolerance};
}

template <class Function>
Elementwise ofComplex(const char* name, Type type, const Tolerance& tolerance, Function function) {
    return {name, type, function, [=](Exact a, Exact b) { return Exact(function(a, b)); }, tolerance};
}

/// Of either sign, and spread evenly over the exponents from `-range` to `range`.
Real spread(trials::Dice& dice, int range) {
    return std::ldexp((dice.oneIn(2) ? 1 : -1) * (1.5L + dice.uniform() / 2), dice.between(-range, range));
}

/// Every pair of the special values, then random pairs.
std::pair<Column, Column> pairsOf(Type type, const Reals& special, const std::vector<int>& ranges) {
    Reals a;
    Reals b;
    for (const Real first : special) {
        a.insert(a.end(), special.size(), first);
        b.insert(b.end(), special.begin(), special.end());
    }
    trials::Dice dice(1);
    for (const int range : ranges) {
        for (int i = 0; i < 1000; ++i) {
            a.push_back(spread(dice, range));
            b.push_back(spread(dice, range));
        }
    }
    return {Column(type, a), Column(type, b)};
}

std::pair<Column, Column> realPairs(Type type) {
    constexpr Real pi = std::numbers::pi_v<Real>;
    return pairsOf(type,
                   {0,
                    1,
                    -1,
                    2,
                    -2,
                    3,
                    -3,
                    0.5,
                    -0.5,
                    2.5,
                    1 + epsilonOf(type),
                    1 - epsilonOf(type),
                    pi,
                    pi / 2,
                    1000 * pi,
                    88.5,
                    -87,
                    709.5,
                    -708,
                    1e30,
                    -1e-30,
                    infinity,
                    -infinity,
                    NAN},
                   {1, 6, 14, 29, trials::isDouble(type) ? 1020 : 124});
}

Column complexColumn(Type type, unsigned seed, int range) {
    const std::vector<Exact> onAxes{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {-4, 0}, {3, 4}, {1, 1e-4}};
    trials::Dice dice(seed);
    Column column(type, 2000);
    for (std::int64_t i = 0; i < column.size(); ++i) {
        const Real size = spread(dice, range);
        column.set(i,
                   i < std::ssize(onAxes) ? onAxes[i] : Exact{size * dice.uniform(), size * dice.uniform()});
    }
    return column;
}

// The oracles of functions that the standard library lacks or defines otherwise.

Real select(bool condition, Real ifTrue, Real ifFalse) {
    return condition ? ifTrue : ifFalse;
}

Real min(Real a, Real b) {
    return std::isnan(b) ? b : std::min(a, b);
}

Real max(Real a, Real b) {
    return std::isnan(b) ? b : std::max(a, b);
}

Real quotient(Real a, std::int64_t divisor) {
    const auto whole = static_cast<std::int64_t>(a);
    const std::int64_t roundedDown = whole / divisor - (whole % divisor < 0 ? 1 : 0);
    return static_cast<Real>(roundedDown);
}

Elementwise remainderBy(const char* name, std::int64_t divisor) {
    return {name, Type::Int64, [=](const Expr& a, const Expr&) { return a % divisor; },
            [=](Exact a, Exact) { return trials::modulo(static_cast<std::int64_t>(a.real()), divisor); }};
}

Elementwise castTo(Type to, Type precision) {
    return {"cast to " + std::string(nameOf(to)), precision,
            [=](const Expr& a, const Expr&) { return cast(cast(a, to), precision); },
            [=](Exact a, Exact) { return storedAs(to, a.real()); }};
}

template <class Function>
Elementwise ofIntegers(const char* name, Function function) {
    return {name, Type::Int64, function, [=](Exact a, Exact b) {
                return function(static_cast<std::int64_t>(a.real()), static_cast<std::int64_t>(b.real()));
            }};
}

using std::abs, std::atan2, std::cos, std::erf, std::erfc, std::exp, std::floor, std::isfinite, std::isnan,
    std::log, std::log10, std::polar, std::pow, std::rint, std::round, std::sin, std::sqrt, std::tan,
    std::tanh;

} // namespace

TEST_CASE("Real functions are within a few units in the last place", "[functions]") {
    const Type type = GENERATE(Type::Float32, Type::Float64);
    const auto [a, b] = realPairs(type);
    checkElementwise(
        type, a, b,
        {
            ofReals("-a", type, exactly, [](auto& a, auto&) { return -a; }),
            ofReals("a + b", type, within(type, 1), [](auto& a, auto& b) { return a + b; }),
            ofReals("a - b", type, within(type, 1), [](auto& a, auto& b) { return a - b; }),
            ofReals("a * b", type, within(type, 1), [](auto& a, auto& b) { return a * b; }),
            ofReals("a / b", type, within(type, 3), [](auto& a, auto& b) { return a / b; }),
            ofReals("abs", type, exactly, [](auto& a, auto&) { return abs(a); }),
            ofReals("floor", type, exactly, [](auto& a, auto&) { return floor(a); }),
            ofReals("sqrt", type, within(type, 3), [](auto& a, auto&) { return sqrt(a); }),
            ofReals("exp", type, within(type, 4), [](auto& a, auto&) { return exp(a); }),
            ofReals("log", type, within(type, 4), [](auto& a, auto&) { return log(a); }),
            ofReals("sin", type, sineTolerance(type), [](auto& a, auto&) { return sin(a); }),
            ofReals("cos", type, sineTolerance(type), [](auto& a, auto&) { return cos(a); }),
            ofReals("atan2", type, within(type, 4), [](auto& a, auto& b) { return atan2(a, b); }),
            ofReals("pow", type, powerTolerance(type), [](auto& a, auto& b) { return pow(a, b); }),
            ofReals("pow 0", type, within(type, 4), [](auto& a, auto&) { return pow(a, 0); }),
            ofReals("pow 3", type, within(type, 4), [](auto& a, auto&) { return pow(a, 3); }),
            ofReals("pow -2", type, within(type, 4), [](auto& a, auto&) { return pow(a, -2); }),
        });
}

TEST_CASE("Tangents, error functions and roundings are within a few units in the last place", "[functions]") {
    const Type type = GENERATE(Type::Float32, Type::Float64);
    const auto [a, b] = realPairs(type);
    const Tolerance ofTangent = [=](Exact a, Exact b, Exact result) {
        const Real shift = sineTolerance(type)(a, b, 0);
        return shift * std::abs(result) > 0.1 || shift > 0.1
                   ? infinity
                   : 2 * shift * (1 + std::norm(result)) + within(type, 8)(a, b, result);
    };
    checkElementwise(
        type, a, b,
        {
            ofReals("a + b", type, within(type, 1), [](auto& a, auto& b) { return a + b; }),
            ofReals("tan", type, ofTangent, [](auto& a, auto&) { return tan(a); }),
            ofReals("tanh", type, within(type, 4), [](auto& a, auto&) { return tanh(a); }),
            ofReals("log10", type, within(type, 4), [](auto& a, auto&) { return log10(a); }),
            ofReals("erf", type, within(type, 4), [](auto& a, auto&) { return erf(a); }),
            ofReals("erfc", type, within(type, 8), [](auto& a, auto&) { return erfc(a); }),
            ofReals("round", type, exactly, [](auto& a, auto&) { return round(a); }),
            ofReals("rint", type, exactly, [](auto& a, auto&) { return rint(a); }),
            ofReals("isnan", type, exactly, [](auto& a, auto&) { return select(isnan(a), 1.0, 0.0); }),
            ofReals("isfinite", type, exactly, [](auto& a, auto&) { return select(isfinite(a), 1.0, 0.0); }),
        });
}

TEST_CASE("Comparisons, min and max know NaN, and select leaks none", "[functions]") {
    const Type type = GENERATE(Type::Float32, Type::Float64);
    const auto [a, b] = realPairs(type);
    checkElementwise(
        type, a, b,
        {
            ofReals("min", type, exactly, [](auto& a, auto& b) { return min(a, b); }),
            ofReals("max", type, exactly, [](auto& a, auto& b) { return max(a, b); }),
            ofReals("==", type, exactly, [](auto& a, auto& b) { return select(a == b, 1.0, 0.0); }),
            ofReals("!=", type, exactly, [](auto& a, auto& b) { return select(a != b, 1.0, 0.0); }),
            ofReals("<", type, exactly, [](auto& a, auto& b) { return select(a < b, 1.0, 0.0); }),
            ofReals("<=", type, exactly, [](auto& a, auto& b) { return select(a <= b, 1.0, 0.0); }),
            ofReals(">", type, exactly, [](auto& a, auto& b) { return select(a > b, 1.0, 0.0); }),
            ofReals(">=", type, exactly, [](auto& a, auto& b) { return select(a >= b, 1.0, 0.0); }),
            ofReals("! <", type, exactly, [](auto& a, auto& b) { return select(!(a < b), 1.0, 0.0); }),
            ofReals("&& ||", type, exactly,
                    [](auto& a, auto& b) { return select((a < 0 && b > 1) || a > 2, 1.0, 0.0); }),
            ofReals("select", type, exactly, [](auto& a, auto& b) { return select(a > 0, a, b); }),
            ofReals("guarded sqrt", type, within(type, 3),
                    [](auto& a, auto& b) { return select(a >= 0, sqrt(a), b); }),
            ofReals("NaN times 0", type, exactly, [](auto& a, auto&) { return a * 0.0; }),
            {"cast of a truth value", type, [=](const Expr& a, const Expr& b) { return cast(a < b, type); },
             [](Exact a, Exact b) { return a.real() < b.real() ? 1 : 0; }},
        });
}

TEST_CASE("A formula is computed in the order that it is written", "[functions]") {
    const Type type = GENERATE(Type::Float32, Type::Float64);
    const Real huge = trials::isDouble(type) ? 0x1p600L : 0x1p80L;
    const auto factor = static_cast<double>(1 / huge);
    checkElementwise(
        type, Column(type, Reals{huge, -huge}), Column(type, Reals{1, 3}),
        {
            {"a + b - a", type, [](const Expr& a, const Expr& b) { return a + b - a; },
             [](Exact, Exact) { return 0; }},
            {"two tiny factors", type, [=](const Expr& a, const Expr&) { return a * factor * factor; },
             [=](Exact a, Exact) { return a / huge / huge; }},
        });
}

TEST_CASE("A NaN whose only mark is in its lowest bits is one too", "[functions]") {
    const std::array<std::uint64_t, 2> bits{0x7FF00000000007A2, 0xFFF0000000000001};
    const Column a = Column::ofBytes(Type::Float64, bits.data(), 2);
    checkElementwise(
        Type::Float64, a, Column(Type::Float64, Reals{1, 2}),
        {
            ofReals("!=", Type::Float64, exactly, [](auto& a, auto&) { return select(a != a, 1.0, 0.0); }),
            castTo(Type::Int16, Type::Float64),
        });
}

TEST_CASE("Complex functions are within a few units in the last place", "[functions]") {
    const Type real = GENERATE(Type::Float32, Type::Float64);
    const Type type = trials::complexTypeOf(real);
    const Tolerance few = within(type, 4);

    // The last place of a logarithm near 1 is that of its argument, and a power inherits that.
    const Tolerance ofLogarithm = [=](Exact a, Exact b, Exact result) {
        return few(a, b, std::abs(result) + 1);
    };
    const Tolerance ofPower = [=](Exact a, Exact b, Exact result) {
        return few(a, b, result) * (1 + std::abs(b) * (1 + std::abs(std::log(a))));
    };
    checkElementwise(
        real, complexColumn(type, 1, 4), complexColumn(type, 2, 1),
        {
            ofComplex("-conj", type, exactly, [](auto& a, auto&) { return -conj(a); }),
            ofComplex("a - b", type, few, [](auto& a, auto& b) { return a - b; }),
            ofComplex("a * b", type, few, [](auto& a, auto& b) { return a * b; }),
            ofComplex("real / b", type, few, [](auto& a, auto& b) { return imag(a) / b; }),
            ofComplex("norm", real, few, [](auto& a, auto&) { return norm(a); }),
            ofComplex("exp", type, few, [](auto& a, auto&) { return exp(a); }),
            ofComplex("sin", type, few, [](auto& a, auto&) { return sin(a); }),
            ofComplex("cos", type, few, [](auto& a, auto&) { return cos(a); }),
            ofComplex("tan", type, within(type, 16), [](auto& a, auto&) { return tan(a); }),
            ofComplex("tanh", type, within(type, 16), [](auto& a, auto&) { return tanh(a); }),
            ofComplex("polar", type, few, [](auto& a, auto& b) { return polar(abs(b), imag(a)); }),
            ofComplex("pow", type, ofPower, [](auto& a, auto& b) { return pow(a, b); }),
            {"pow 3", type, [](const Expr& a, const Expr&) { return pow(a, 3); },
             [](Exact a, Exact) { return a * a * a; }, few},
            ofComplex("== !=", real, exactly,
                      [](auto& a, auto& b) { return select(a == b, 1.0, select(a != conj(a), 2.0, 3.0)); }),
        });

    // The squares of these are out of range.
    const int range = trials::isDouble(type) ? 900 : 100;
    checkElementwise(real, complexColumn(type, 3, range), complexColumn(type, 4, 10),
                     {
                         ofComplex("abs", real, few, [](auto& a, auto&) { return abs(a); }),
                         ofComplex("arg", real, few, [](auto& a, auto&) { return arg(a); }),
                         ofComplex("b / a", type, few, [](auto& a, auto& b) { return b / a; }),
                         ofComplex("sqrt", type, few, [](auto& a, auto&) { return sqrt(a); }),
                         ofComplex("log", type, ofLogarithm, [](auto& a, auto&) { return log(a); }),
                     });
}

TEST_CASE("Complex functions of zero are as in C++", "[functions]") {
    const Type type = Type::ComplexFloat32;
    checkElementwise(Type::Float32, Column(type, Reals{0, 0}), Column(type, Reals{2, 0.5}),
                     {
                         ofComplex("abs", Type::Float32, exactly, [](auto& a, auto&) { return abs(a); }),
                         ofComplex("arg", Type::Float32, exactly, [](auto& a, auto&) { return arg(a); }),
                         ofComplex("sqrt", type, exactly, [](auto& a, auto&) { return sqrt(a); }),
                         ofComplex("exp", type, exactly, [](auto& a, auto&) { return exp(a); }),
                         ofComplex("log", type, exactly, [](auto& a, auto&) { return log(a); }),
                         ofComplex("pow", type, exactly, [](auto& a, auto& b) { return pow(a, b); }),
                         ofComplex("a / b", type, exactly, [](auto& a, auto& b) { return a / b; }),
                     });
}

TEST_CASE("A large phase in double is accurate inside a float plan", "[functions]") {
    checkElementwise(
        Type::Float32, Column::random(Type::Float64, 2000, 1, 1e6), Column::random(Type::Float32, 2000, 2),
        {
            {"polar", Type::ComplexFloat32,
             [](const Expr& a, const Expr& b) { return b * cast(polar(1, a), Type::Float32); },
             [](Exact a, Exact b) { return b * std::polar(1.0L, a.real()); }, within(Type::Float32, 2)},
            {"cos in double", Type::Float64, [](const Expr& a, const Expr&) { return cos(a); },
             [](Exact a, Exact) { return std::cos(a.real()); }, sineTolerance(Type::Float64)},
        });
}

TEST_CASE("Integer arithmetic is exact", "[functions]") {
    const auto [a, b] =
        pairsOf(Type::Int32, {0, 1, -1, 6, 7, -7, -8, 16777217, 2147483647, -2147483648.0L}, {8, 29});
    checkElementwise(
        Type::Float32, a, b,
        {
            ofReals("-a", Type::Int64, exactly, [](auto& a, auto&) { return -a; }),
            ofReals("a + b", Type::Int64, exactly, [](auto& a, auto& b) { return a + b; }),
            ofReals("a - b", Type::Int64, exactly, [](auto& a, auto& b) { return a - b; }),
            ofReals("a * b", Type::Int64, exactly, [](auto& a, auto& b) { return a * b; }),
            ofReals("saturated a * b", Type::Int32, exactly, [](auto& a, auto& b) { return a * b; }),
            ofReals("a / b", Type::Float32, within(Type::Float32, 4), [](auto& a, auto& b) { return a / b; }),
            ofReals("abs", Type::Int64, exactly, [](auto& a, auto&) { return abs(a); }),
            ofReals("min", Type::Int32, exactly, [](auto& a, auto& b) { return min(a, b); }),
            ofReals("max", Type::Int32, exactly, [](auto& a, auto& b) { return max(a, b); }),
            ofReals("select", Type::Int64, exactly,
                    [](auto& a, auto& b) { return select(a > b, a - 1, b + 3); }),
            ofReals("quotient 7", Type::Int64, exactly, [](auto& a, auto&) { return quotient(a, 7); }),
            ofReals("quotient 8", Type::Int64, exactly, [](auto& a, auto&) { return quotient(a, 8); }),
            ofReals("quotient of a quotient", Type::Int64, exactly,
                    [](auto& a, auto&) { return quotient(quotient(a, 6), 6); }),
            ofReals("long quotient", Type::Int64, exactly,
                    [](auto& a, auto& b) { return quotient(a * b, 5000000011); }),
            ofReals("quotient of a long quotient", Type::Int64, exactly,
                    [](auto& a, auto& b) { return quotient(quotient(a * b, 6), 6); }),
            remainderBy("% 7", 7),
            remainderBy("% 8", 8),
            remainderBy("long %", 5000000011),
            castTo(Type::UInt8, Type::Float32),
            castTo(Type::Int16, Type::Float32),
            castTo(Type::UInt32, Type::Float32),
        });
}

TEST_CASE("Bit operations are those of two's complement", "[functions]") {
    const auto [a, b] = pairsOf(Type::Int32, {0, 1, -1, 6, -7, 2147483647, -2147483648.0L}, {8, 29});
    checkElementwise(
        Type::Float32, a, b,
        {
            ofIntegers("~", [](const auto& a, const auto&) { return ~a; }),
            ofIntegers("&", [](const auto& a, const auto& b) { return a & b; }),
            ofIntegers("|", [](const auto& a, const auto& b) { return a | b; }),
            ofIntegers("^", [](const auto& a, const auto& b) { return a ^ b; }),
            ofIntegers("a mask", [](const auto& a, const auto&) { return (a >> 4) & 15; }),
            ofIntegers("<<", [](const auto& a, const auto& b) { return a << (b & 31); }),
            ofIntegers(">>", [](const auto& a, const auto& b) { return a >> (b & 31); }),
            ofIntegers("long bits", [](const auto& a, const auto& b) { return ((a * b) ^ (a << 20)) >> 3; }),
            ofIntegers("+= and ^=", [](auto a, const auto& b) { return (a += b) ^= 5; }),
        });
}

TEST_CASE("A cast gives the value that an array would hold", "[functions]") {
    const Type type = GENERATE(Type::Float32, Type::Float64);
    const auto [a, b] = pairsOf(type, {0.5, 1.5, -2.5, 127.5, 65520, infinity, -infinity, NAN}, {9, 33, 70});
    std::vector<Elementwise> casts{
        ofReals("a + b", type, within(type, 1), [](auto& a, auto& b) { return a + b; })};
    for (const Type to : {Type::Float32, Type::Float64, Type::Float16, Type::BFloat16, Type::Int8,
                          Type::UInt8, Type::Int16, Type::UInt16, Type::Int32, Type::UInt32, Type::Int64}) {
        casts.push_back(castTo(to, type));
    }
    checkElementwise(type, a, b, casts);
}

} // namespace gpuconv::test
