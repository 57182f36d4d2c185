#include "files/values.hpp"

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

} // namespace gpuconv::cli
