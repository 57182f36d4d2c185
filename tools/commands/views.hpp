#pragma once

#include "files/array.hpp"

#include <gpuconv/view.hpp>

/// The values of files as the library takes them.
namespace gpuconv::cli {

inline Type elementType(const ArrayInfo& array, Precision precision) {
    if (array.isComplex) {
        return precision == Precision::Single ? Type::ComplexFloat32 : Type::ComplexFloat64;
    }
    return precision == Precision::Single ? Type::Float32 : Type::Float64;
}

/// All of `values`, which belong to an array like `array`: a `View`, or a `ConstView` if they are constant.
template <class AnyValues>
auto viewOf(AnyValues& values, const ArrayInfo& array) {
    return values.visit([&](auto& numbers) {
        const Precision precision =
            sizeof(numbers[0]) == sizeof(float) ? Precision::Single : Precision::Double;
        return std::conditional_t<std::is_const_v<AnyValues>, ConstView, View>(
            numbers.data(), elementType(array, precision), std::ssize(numbers) / (array.isComplex ? 2 : 1));
    });
}

} // namespace gpuconv::cli
