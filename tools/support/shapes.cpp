#include "support/shapes.hpp"

#include "support/refuse.hpp"
#include "support/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <numeric>
#include <optional>

namespace gpuconv::cli {
namespace {

template <class Integer>
std::optional<std::vector<Integer>> parseIntegers(std::string_view text, std::string_view separators) {
    std::vector<Integer> integers;
    for (const std::string_view item : split(text, separators)) {
        const auto [end, error] =
            std::from_chars(item.data(), item.data() + item.size(), integers.emplace_back());
        if (error != std::errc() || end != item.data() + item.size()) {
            return std::nullopt;
        }
    }
    return integers;
}

} // namespace

std::int64_t productOf(const Shape& extents) {
    constexpr std::int64_t largest = std::numeric_limits<std::int64_t>::max();
    std::int64_t product = 1;
    for (const std::int64_t extent : extents) {
        product = extent != 0 && product > largest / extent ? largest : product * extent;
    }
    return product;
}

Strides denseStridesOf(const Shape& shape) {
    Strides strides(shape.size());
    std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::int64_t{1},
                        [](std::int64_t stride, std::int64_t extent) { return productOf({stride, extent}); });
    return strides;
}

std::string formatShape(const Shape& shape) {
    return fmt::format("{}", fmt::join(shape, " x "));
}

Shape parseShape(std::string_view text) {
    const auto shape = parseIntegers<std::int64_t>(text, "x,");
    if (!shape || std::ranges::min(*shape) < 1) {
        refuse("\"{}\" is not a shape; write positive extents, such as 4096 or 8x1080x1920", text);
    }
    return *shape;
}

std::vector<int> parseAxes(std::string_view text) {
    const auto axes = parseIntegers<int>(text, ",");
    if (!axes) {
        refuse("\"{}\" is not a list of axes; write numbers with commas, such as 1,2 or -1", text);
    }
    return *axes;
}

} // namespace gpuconv::cli
