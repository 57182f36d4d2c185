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

inline Complex operator-(const Complex& a) {
    return {-a.re, -a.im};
}

inline Complex operator+(const Complex& a, const Complex& b) {
    return {a.re + b.re, a.im + b.im};
}

/// a * b + c
inline Complex multiplyAdd(const Complex& a, const Complex& b, const Complex& c) {
    return {multiplyAdd(a.re, b.re, multiplyAdd(-a.im, b.im, c.re)),
            multiplyAdd(a.re, b.im, multiplyAdd(a.im, b.re, c.im))};
}

inline Complex settled(const Complex& a) {
    return {settled(a.re), settled(a.im)};
}

inline Complex select(ir::Value condition, const Complex& ifTrue, const Complex& ifFalse) {
    return {select(condition, ifTrue.re, ifFalse.re), select(condition, ifTrue.im, ifFalse.im)};
}

} // namespace gpuconv::fft
