#pragma once

#include "support/interval.hpp"

#include <gpuconv/types.hpp>

namespace gpuconv {

constexpr bool isComplex(Type type) {
    return type == Type::ComplexFloat32 || type == Type::ComplexFloat64;
}

constexpr bool isDouble(Type type) {
    return type == Type::Float64 || type == Type::ComplexFloat64;
}

constexpr bool isInteger(Type type) {
    return type >= Type::Int8;
}

/// Of an integer type.
inline Interval valuesOf(Type type) {
    const auto highest = static_cast<std::int64_t>(~std::uint64_t{0} >> (65 - 8 * sizeOf(type)));
    const bool isUnsigned = type == Type::UInt8 || type == Type::UInt16 || type == Type::UInt32;
    return isUnsigned ? Interval{0, 2 * highest + 1}
                      : Interval{type == Type::Int64 ? -highest : -highest - 1, highest};
}

/// Whether arithmetic is never in this type.
constexpr bool isStorage(Type type) {
    return type >= Type::Float16;
}

/// The complex type of the same precision.
constexpr Type complexOf(Type type) {
    return isDouble(type) ? Type::ComplexFloat64 : Type::ComplexFloat32;
}

/// The real type of the same precision.
constexpr Type realOf(Type type) {
    return isDouble(type) ? Type::Float64 : Type::Float32;
}

} // namespace gpuconv
