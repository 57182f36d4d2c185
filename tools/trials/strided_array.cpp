#include "trials/strided_array.hpp"

#include <array>
#include <cstring>
#include <numeric>

namespace gpuconv::trials {
namespace {

constexpr unsigned char nanByte = 0xFF;

template <class Function>
void withScalarOf(Type type, Function function) {
    isDouble(type) ? function(0.0) : function(0.0F);
}

} // namespace

StridedArray::StridedArray(Layout layout)
    : layout_(std::move(layout)), origin_(layout_.offset), partStrides_(layout_.shape.size()) {
    const bool dense = layout_.strides.empty();
    layout_.strides.resize(layout_.shape.size());

    std::int64_t parts = 1;
    std::int64_t span = 1;
    for (auto a = std::ssize(layout_.shape) - 1; a >= 0; --a) {
        const std::int64_t extent = layout_.shape[a];
        std::int64_t& stride = layout_.strides[a];
        if (layout_.separate.contains(a)) {
            stride = 0;
            partStrides_[a] = parts;
            parts *= extent;
        } else if (dense) {
            stride = span;
        }
        span += (extent - 1) * std::abs(stride);
        origin_ += stride < 0 ? (extent - 1) * -stride : 0;
    }
    parts_.assign(
        parts, std::vector<unsigned char>((layout_.offset + span + trailingGuard) * sizeOf(type()), nanByte));
}

/// Visits the part of each element, and its offset there in bytes.
template <class Visit>
void StridedArray::forEachElement(const Visit& visit) const {
    const std::int64_t size = sizeOf(type());
    forEachIndex(layout_.shape, [&](const Index& i) {
        visit(std::inner_product(i.begin(), i.end(), partStrides_.begin(), std::int64_t{0}),
              std::inner_product(i.begin(), i.end(), layout_.strides.begin(), origin_) * size);
    });
}

void StridedArray::assign(const ExactArray& array) {
    auto value = array.values.begin();
    withScalarOf(type(), [&]<class Scalar>(Scalar) {
        forEachElement([&](std::int64_t part, std::int64_t at) {
            const std::array scalars{static_cast<Scalar>(value->real()), static_cast<Scalar>(value->imag())};
            std::memcpy(&parts_[part][at], scalars.data(), sizeOf(type()));
            ++value;
        });
    });
}

ExactArray StridedArray::values(const Shape& shape) const {
    ExactArray array(shape);
    auto value = array.values.begin();
    withScalarOf(type(), [&]<class Scalar>(Scalar) {
        forEachElement([&](std::int64_t part, std::int64_t at) {
            std::array<Scalar, 2> scalars{};
            std::memcpy(scalars.data(), &parts_[part][at], sizeOf(type()));
            *value++ = {scalars[0], scalars[1]};
        });
    });
    return array;
}

bool StridedArray::differsOnlyIn(std::int64_t count, const StridedArray& before) const {
    auto restored = parts_;
    forEachElement([&](std::int64_t part, std::int64_t at) {
        if (count-- > 0) {
            std::memcpy(&restored[part][at], &before.parts_[part][at], sizeOf(type()));
        }
    });
    return restored == before.parts_;
}

std::vector<View> StridedArray::memory() {
    std::vector<View> views;
    views.reserve(parts_.size());
    for (std::vector<unsigned char>& part : parts_) {
        views.emplace_back(part.data(), type(), std::ssize(part) / sizeOf(type()));
    }
    return views;
}

} // namespace gpuconv::trials
