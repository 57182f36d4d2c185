#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gpuconv {

/// The type of an array's elements. A complex element is a real part followed by an imaginary part.
enum class Type { Float32, Float64, ComplexFloat32, ComplexFloat64 };

/// The extents of a row-major array, outermost first.
using Shape = std::vector<std::int64_t>;

/// The distance between neighbours along each axis, in elements.
using Strides = std::vector<std::int64_t>;

/// The size of one element in bytes.
std::int64_t sizeOf(Type type);

/// "float32", "float64", "complex-float32" or "complex-float64".
std::string_view nameOf(Type type);

namespace detail {

struct Access;

template <class T>
struct TypeOf;

template <>
struct TypeOf<float> : std::integral_constant<Type, Type::Float32> {};

template <>
struct TypeOf<double> : std::integral_constant<Type, Type::Float64> {};

template <>
struct TypeOf<std::complex<float>> : std::integral_constant<Type, Type::ComplexFloat32> {};

template <>
struct TypeOf<std::complex<double>> : std::integral_constant<Type, Type::ComplexFloat64> {};

} // namespace detail

/// A C++ type that arrays can hold.
template <class T>
concept Element = requires { detail::TypeOf<T>::value; };

/// The `Type` of a C++ element type.
template <Element T>
inline constexpr Type typeOf = detail::TypeOf<T>::value;

} // namespace gpuconv
