#pragma once

#include "trials/exact_array.hpp"

namespace gpuconv::trials {

/// An exact value, and how far a device's may be from it: `doubt` times the accuracy bound. Its functions
/// have the names of those of `Expr`, so that one generic lambda is both a formula and its oracle.
struct Estimate {
    Estimate(double literal = 0) : value(literal) {}
    Estimate(Exact exact, long double distance, bool complex)
        : value(exact), doubt(distance), isComplex(complex) {}

    Exact value;
    long double doubt = 0;
    bool isComplex = false; ///< By its type, whatever its value.
};

Estimate operator+(const Estimate& a, const Estimate& b);
Estimate operator-(const Estimate& a, const Estimate& b);
Estimate operator*(const Estimate& a, const Estimate& b);
Estimate operator/(const Estimate& a, const Estimate& b);

Estimate real(const Estimate& a);
Estimate imag(const Estimate& a);
Estimate conj(const Estimate& a);
Estimate abs(const Estimate& a);
Estimate norm(const Estimate& a);
Estimate sqrt(const Estimate& a);
Estimate log(const Estimate& a);

// Of reals.
Estimate complex(const Estimate& re, const Estimate& im);
Estimate max(const Estimate& a, const Estimate& b);
Estimate sin(const Estimate& a);
Estimate polar(const Estimate& magnitude, const Estimate& phase);

/// An array of estimates, dense and row-major.
struct Field {
    Field() = default;

    /// Each value has this doubt, and if it is not 0, that of one more rounding.
    Field(const ExactArray& array, long double doubt, bool complex);

    template <class Function>
    static Field of(const Shape& shape, const Function& function) {
        Field field;
        field.shape = shape;
        field.values.reserve(elementsOf(shape));
        forEachIndex(shape, [&](const Index& i) { field.values.push_back(function(i)); });
        return field;
    }

    /// It broadcasts as in NumPy.
    const Estimate& operator[](const Index& index) const;

    bool isComplex() const;
    ExactArray exact() const;
    long double rms() const;
    long double rmsDoubt() const;

    /// The RMS doubt over the RMS, or 0 if there is no doubt.
    long double relativeDoubt() const;

    Shape shape;
    std::vector<Estimate> values;
};

/// The doubt of each sample after an inverse transform with the factor 1 / N. A batch axis has the length 0.
long double inverseDoubt(const Field& bins, const Shape& lengths);

} // namespace gpuconv::trials
