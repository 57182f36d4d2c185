#include "trials/strided_array.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

namespace gpuconv::trials {
namespace {

constexpr unsigned char nanByte = 0xFF;
constexpr int trailingGuard = 3;

template <class Function>
void withScalarOf(Type type, Function function) {
    type == Type::Float32 || type == Type::ComplexFloat32 ? function(0.0F) : function(0.0);
}

} // namespace

StridedArray::StridedArray(Type type, Shape shape, Strides strides, int offset)
    : type_(type), shape_(std::move(shape)), strides_(std::move(strides)), origin_(offset) {
    if (strides_.empty()) {
        strides_.resize(shape_.size());
        std::exclusive_scan(shape_.rbegin(), shape_.rend(), strides_.rbegin(), std::int64_t{1},
                            std::multiplies());
    }
    std::int64_t size = offset + 1 + trailingGuard;
    for (std::size_t a = 0; a < shape_.size(); ++a) {
        size += (shape_[a] - 1) * std::abs(strides_[a]);
        origin_ += strides_[a] < 0 ? (shape_[a] - 1) * -strides_[a] : 0;
    }
    bytes_.assign(size * sizeOf(type), nanByte);
}

void StridedArray::forEachElement(const std::function<void(std::size_t)>& visit) const {
    forEachIndex(shape_, [&](const Index& index) {
        visit(std::inner_product(index.begin(), index.end(), strides_.begin(), origin_) * sizeOf(type_));
    });
}

void StridedArray::randomise(std::mt19937& random) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    withScalarOf(type_, [&]<class Scalar>(Scalar) {
        forEachElement([&](std::size_t at) {
            const std::array parts{static_cast<Scalar>(uniform(random)),
                                   static_cast<Scalar>(uniform(random))};
            std::memcpy(&bytes_[at], parts.data(), sizeOf(type_));
        });
    });
}

ExactArray StridedArray::values(std::size_t rank) const {
    Shape shape = shape_;
    shape.insert(shape.begin(), rank - shape.size(), 1);
    ExactArray array(shape);
    auto value = array.values.begin();
    withScalarOf(type_, [&]<class Scalar>(Scalar) {
        forEachElement([&](std::size_t at) {
            std::array<Scalar, 2> parts{};
            std::memcpy(parts.data(), &bytes_[at], sizeOf(type_));
            *value++ = {parts[0], parts[1]};
        });
    });
    return array;
}

bool StridedArray::differsOnlyIn(std::int64_t count, const StridedArray& before) const {
    std::vector<unsigned char> restored = bytes_;
    forEachElement([&](std::size_t at) {
        if (count-- > 0) {
            std::copy_n(&before.bytes_[at], sizeOf(type_), &restored[at]);
        }
    });
    return restored == before.bytes_;
}

} // namespace gpuconv::trials
