#include "files/encoding.hpp"

#include "support/refuse.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

namespace gpuconv::cli {
namespace {

/// IEEE 754 binary16: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
float halfToFloat(std::uint16_t half) {
    const int exponent = (half >> 10) & 0x1f;
    const int fraction = half & 0x3ff;

    float magnitude = 0;
    if (exponent == 0) {
        magnitude = std::ldexp(static_cast<float>(fraction), -24);
    } else if (exponent < 0x1f) {
        magnitude = std::ldexp(static_cast<float>(fraction + 0x400), exponent - 25);
    } else {
        using Limits = std::numeric_limits<float>;
        magnitude = fraction == 0 ? Limits::infinity() : Limits::quiet_NaN();
    }
    return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

/// Calls `function` with a zero of the C++ type that holds the encoding.
template <class Function>
auto withStoredType(Encoding encoding, const Function& function) {
    const bool isSigned = encoding.kind == NumberKind::Signed;
    if (encoding.isInteger()) {
        switch (encoding.bytes()) {
            case 1: return isSigned ? function(std::int8_t{}) : function(std::uint8_t{});
            case 2: return isSigned ? function(std::int16_t{}) : function(std::uint16_t{});
            case 4: return isSigned ? function(std::int32_t{}) : function(std::uint32_t{});
            default: return isSigned ? function(std::int64_t{}) : function(std::uint64_t{});
        }
    }
    if (encoding.bits == 32) {
        return function(0.0F);
    }
    return encoding.bits == 64 ? function(0.0) : function(0.0L);
}

template <class Stored, class Convert>
Values decodeEach(std::span<const std::uint8_t> bytes, const Convert& convert) {
    std::vector<std::invoke_result_t<Convert, Stored>> numbers(bytes.size() / sizeof(Stored));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        Stored stored;
        std::memcpy(&stored, &bytes[i * sizeof(Stored)], sizeof(Stored));
        numbers[i] = convert(stored);
    }
    return Values(std::move(numbers));
}

template <class Stored>
double toDouble(Stored stored) {
    const auto number = static_cast<double>(stored);
    if constexpr (std::is_integral_v<Stored> && sizeof(Stored) == 8) {
        constexpr auto beyondRange = static_cast<double>(std::numeric_limits<Stored>::max());
        if (number >= beyondRange || static_cast<Stored>(number) != stored) {
            refuse("it holds the integer {}, which has more digits than a double; subtract an offset, or "
                   "save it "
                   "as float64 to round it",
                   stored);
        }
    }
    return number;
}

template <class Stored, class Real>
Bytes encodeEach(const std::vector<Real>& numbers) {
    Bytes bytes(numbers.size() * sizeof(Stored));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto stored = static_cast<Stored>(numbers[i]);
        std::memcpy(&bytes[i * sizeof(Stored)], &stored, sizeof(Stored));
    }
    return bytes;
}

} // namespace

std::size_t Encoding::bytes() const {
    const auto whole = static_cast<std::size_t>((bits + 7) / 8);
    return isInteger() ? std::bit_ceil(whole) : whole;
}

Precision Encoding::exactPrecision() const {
    const int widest = isInteger() ? std::numeric_limits<float>::digits : 32;
    return bits <= widest ? Precision::Single : Precision::Double;
}

Range Encoding::integerRange() const {
    const double limit = std::ldexp(1.0, kind == NumberKind::Signed ? bits - 1 : bits);
    return {kind == NumberKind::Signed ? -limit : 0, std::floor(std::nextafter(limit, 0.0))};
}

Values decode(std::span<const std::uint8_t> bytes, Encoding encoding) {
    if (encoding == Encoding{NumberKind::Float, 16}) {
        return decodeEach<std::uint16_t>(bytes, halfToFloat);
    }
    return withStoredType(encoding, [&]<class Stored>(Stored) {
        if (encoding.exactPrecision() == Precision::Single) {
            return decodeEach<Stored>(bytes, [](Stored stored) { return static_cast<float>(stored); });
        }
        return decodeEach<Stored>(bytes, toDouble<Stored>);
    });
}

Bytes encode(const Values& values, Encoding encoding) {
    return withStoredType(encoding, [&]<class Stored>(Stored) {
        return values.visit([](const auto& numbers) { return encodeEach<Stored>(numbers); });
    });
}

void swapByteOrder(std::span<std::uint8_t> bytes, std::size_t width) {
    for (std::size_t start = 0; start < bytes.size(); start += width) {
        std::ranges::reverse(bytes.subspan(start, width));
    }
}

} // namespace gpuconv::cli
