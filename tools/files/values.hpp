#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

namespace gpuconv::cli {

enum class Precision { Single, Double };

/// Real numbers in float or in double. A complex element takes two: its real part, then its imaginary part.
class Values {
public:
    explicit Values(std::vector<float> numbers) : numbers_(std::move(numbers)) {}
    explicit Values(std::vector<double> numbers) : numbers_(std::move(numbers)) {}

    /// `count` zeros.
    Values(Precision precision, std::size_t count);

    void convertTo(Precision precision);

    /// Cuts the end off, or adds zeros there.
    void resize(std::size_t count);

    /// Adds `count` of `other`'s numbers at the end, from `first` on.
    void append(const Values& other, std::size_t first, std::size_t count);

    std::size_t size() const;

    Precision precision() const { return numbers_.index() == 0 ? Precision::Single : Precision::Double; }

    /// Whether a float holds each of them exactly.
    bool fitInFloat() const;

    /// NaN and infinite ones.
    std::int64_t countNonFinite() const;

    /// Calls `function` with the `std::vector` of numbers.
    template <class Function>
    decltype(auto) visit(Function&& function) {
        return std::visit(std::forward<Function>(function), numbers_);
    }

    template <class Function>
    decltype(auto) visit(Function&& function) const {
        return std::visit(std::forward<Function>(function), numbers_);
    }

private:
    std::variant<std::vector<float>, std::vector<double>> numbers_;
};

} // namespace gpuconv::cli
