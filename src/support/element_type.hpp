#pragma once

#include <gpuconv/types.hpp>

namespace gpuconv {

constexpr bool isComplex(Type type) {
    return type == Type::ComplexFloat32 || type == Type::ComplexFloat64;
}

constexpr bool isDouble(Type type) {
    return type == Type::Float64 || type == Type::ComplexFloat64;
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
