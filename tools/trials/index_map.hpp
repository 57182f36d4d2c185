#pragma once

#include "trials/exact_array.hpp"

namespace gpuconv::trials {

/// For each index along an axis of one array, an index along that axis of another, or one of the two below.
using IndexMap = std::vector<std::int64_t>;

constexpr std::int64_t toZero = -1;
constexpr std::int64_t toConstant = -2;

template <class Function>
IndexMap tabulated(std::int64_t count, const Function& function) {
    IndexMap map(count);
    for (std::int64_t i = 0; i < count; ++i) {
        map[i] = function(i);
    }
    return map;
}

inline IndexMap identity(std::int64_t count) {
    return tabulated(count, [](std::int64_t i) { return i; });
}

/// Where the maps take an index, as an offset in an array of this shape. Zero wins over the constant.
inline std::int64_t mappedOffset(const std::vector<IndexMap>& maps, const Index& index, const Shape& shape) {
    std::int64_t offset = 0;
    bool constant = false;
    for (std::size_t a = 0; a < maps.size(); ++a) {
        const std::int64_t to = maps[a][index[a]];
        if (to == toZero) {
            return toZero;
        }
        constant = constant || to == toConstant;
        offset = offset * shape[a] + to;
    }
    return constant ? toConstant : offset;
}

/// `result[i] = array[maps(i)]`.
inline ExactArray gathered(const ExactArray& array, const std::vector<IndexMap>& maps, Exact constant = 0) {
    ExactArray result(tabulated(std::ssize(maps), [&](std::int64_t axis) { return std::ssize(maps[axis]); }));
    auto value = result.values.begin();
    forEachIndex(result.shape, [&](const Index& i) {
        const std::int64_t from = mappedOffset(maps, i, array.shape);
        *value++ = from == toZero ? 0 : from == toConstant ? constant : array.values[from];
    });
    return result;
}

/// The transpose of `gathered`: `result[maps(i)] += array[i]`.
inline ExactArray scattered(const ExactArray& array, const std::vector<IndexMap>& maps, const Shape& shape) {
    ExactArray result(shape);
    Sums sums(result);
    auto value = array.values.begin();
    forEachIndex(array.shape, [&](const Index& i) {
        const std::int64_t to = mappedOffset(maps, i, shape);
        if (to >= 0) {
            sums.add(to, *value);
        }
        ++value;
    });
    return result;
}

} // namespace gpuconv::trials
