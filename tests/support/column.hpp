#pragma once

#include "trials/exact_array.hpp"

#include <gpuconv/view.hpp>

namespace gpuconv::test {

using trials::Exact;

/// The value that an array of this type holds for a real, by docs/operations.md.
long double storedAs(Type type, long double value);

/// Whether two reals are equal or both NaN.
inline bool isSame(long double a, long double b) {
    return a == b || (std::isnan(a) && std::isnan(b));
}

/// A dense host array of any type.
class Column {
public:
    /// Every bit is set.
    Column(Type type, std::int64_t size);
    Column(Type type, const std::vector<long double>& values);

    Type type() const { return type_; }
    std::int64_t size() const { return std::ssize(bytes_) / sizeOf(type_); }
    View view() { return {bytes_.data(), type_, size()}; }

    Exact operator[](std::int64_t i) const;
    long double real(std::int64_t i) const { return (*this)[i].real(); }
    void set(std::int64_t i, Exact value);

    bool operator==(const Column&) const = default;

    static Column ofBytes(Type type, const void* elements, std::int64_t count);

    /// Each bit pattern of a type of one or two bytes.
    static Column ofEveryPattern(Type type);

    /// Real and imaginary parts are uniform from -1 to 1, times `size`.
    static Column random(Type type, std::int64_t count, unsigned seed, double size = 1);

private:
    Type type_;
    std::vector<unsigned char> bytes_;
};

} // namespace gpuconv::test
