#include "files/values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace gpuconv::cli {
namespace {

template <class To, class From, class Variant>
void convertIfHeld(Variant& numbers) {
    if (const auto* held = std::get_if<std::vector<From>>(&numbers)) {
        numbers = std::vector<To>(held->begin(), held->end());
    }
}

} // namespace

Values::Values(Precision precision, std::size_t count) {
    if (precision == Precision::Single) {
        numbers_ = std::vector<float>(count);
    } else {
        numbers_ = std::vector<double>(count);
    }
}

void Values::convertTo(Precision precision) {
    if (precision == Precision::Single) {
        convertIfHeld<float, double>(numbers_);
    } else {
        convertIfHeld<double, float>(numbers_);
    }
}

void Values::resize(std::size_t count) {
    visit([&](auto& numbers) { numbers.resize(count); });
}

void Values::append(const Values& other, std::size_t first, std::size_t count) {
    std::visit(
        [&](auto& numbers, const auto& others) {
            const auto added = std::span(others).subspan(first, count);
            numbers.insert(numbers.end(), added.begin(), added.end());
        },
        numbers_, other.numbers_);
}

std::size_t Values::size() const {
    return visit([](const auto& numbers) { return numbers.size(); });
}

bool Values::fitInFloat() const {
    return visit([](const auto& numbers) {
        return std::ranges::all_of(numbers, [](double number) {
            return !std::isfinite(number) || (std::abs(number) <= std::numeric_limits<float>::max() &&
                                              static_cast<float>(number) == number);
        });
    });
}

std::int64_t Values::countNonFinite() const {
    return visit([](const auto& numbers) {
        return std::ranges::count_if(numbers, [](auto number) { return !std::isfinite(number); });
    });
}

} // namespace gpuconv::cli
