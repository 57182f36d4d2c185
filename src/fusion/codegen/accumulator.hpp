#pragma once

#include "fft/complex.hpp"

namespace gpuconv::fusion {

/// A complex number that outlives the blocks and the loops that it is changed in.
class Variable {
public:
    Variable(ir::Builder& builder, ir::Scalar scalar)
        : re_(builder.variable(builder.real(0, scalar))), im_(builder.variable(builder.real(0, scalar))) {}

    fft::Complex read() const {
        ir::Builder& builder = *re_.builder;
        return {builder.read(re_), isReal_ ? builder.real(0, im_.type()) : builder.read(im_)};
    }

    /// It stays a known real for as long as only known reals are assigned to it.
    void assign(const fft::Complex& value) {
        re_.builder->assign(re_, value.re);
        isReal_ = isReal_ && value.im.is(0);
        if (!isReal_) {
            im_.builder->assign(im_, value.im);
        }
    }

    /// Before it is read in a loop that will assign `value` to it.
    void expect(const fft::Complex& value) { isReal_ = isReal_ && value.im.is(0); }

private:
    ir::Value re_;
    ir::Value im_;
    bool isReal_ = true;
};

/// A sum over the turns of a loop.
class Accumulator {
public:
    enum class Kind { Plain, Compensated };

    Accumulator(ir::Builder& builder, ir::Scalar scalar, Kind kind)
        : sum_(builder, scalar), excess_(builder, scalar), kind_(kind) {}

    /// A compensated sum carries its rounding error along (Kahan), so that does not grow with the terms.
    void add(const fft::Complex& term) {
        sum_.expect(term);
        excess_.expect(term);
        const fft::Complex before = sum_.read();
        if (kind_ == Kind::Plain) {
            sum_.assign(before + term);
            return;
        }
        const fft::Complex corrected = settled(settled(term) + -excess_.read());
        const fft::Complex after = settled(before + corrected);
        excess_.assign(settled(settled(after + -before) + -corrected));
        sum_.assign(after);
    }

    fft::Complex read() const { return sum_.read(); }

private:
    Variable sum_;
    Variable excess_;
    Kind kind_;
};

} // namespace gpuconv::fusion
