#pragma once

#include "ir/arithmetic.hpp"

namespace gpuconv::fft {

/// A complex number in a kernel under construction.
struct Complex {
    ir::Value re;
    ir::Value im;
};

inline Complex conj(const Complex& a) {
    return {a.re, -a.im};
}

inline Complex operator*(const Complex& a, const Complex& b) {
    return {multiplyAdd(a.re, b.re, -a.im * b.im), multiplyAdd(a.re, b.im, a.im * b.re)};
}

inline Complex operator*(const Complex& a, ir::Value factor) {
    return {a.re * factor, a.im * factor};
}

} // namespace gpuconv::fft
