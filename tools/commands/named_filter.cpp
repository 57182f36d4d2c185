#include "named_filter.hpp"

#include "commands/pairing.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

#include <gpuconv/taps.hpp>

#include <cmath>
#include <cstdlib>
#include <numeric>

namespace gpuconv::cli {

namespace {

/// The axes of a plain array that are convolved, in ascending order.
std::vector<int> plainAxesOf(const ArrayInfo& input, std::vector<int> axes) {
    const int rank = input.signalRank();
    for (int& axis : axes) {
        if (axis < -rank || axis >= rank) {
            refuse("--axes names {}, but the input has only {} axes", axis, rank);
        }
        axis += axis < 0 ? rank : 0;
    }
    std::ranges::sort(axes);
    return axes;
}

} // namespace

std::optional<NamedFilter> NamedFilter::parse(std::string_view text) {
    const std::size_t colon = text.find(':');
    const std::string name = lowerCase(text.substr(0, colon));
    if (colon == std::string_view::npos || (name != "gaussian" && name != "box")) {
        return std::nullopt;
    }
    NamedFilter filter;
    filter.isGaussian_ = name == "gaussian";
    for (const std::string_view item : split(text.substr(colon + 1), ",")) {
        const std::string number(trimmed(item));
        char* end = nullptr;
        const double size = std::strtod(number.c_str(), &end);
        const bool isInRange = filter.isGaussian_ ? size >= 0 : size >= 1 && size == std::floor(size);
        if (number.empty() || *end != '\0' || !isInRange || size > 1e9) {
            refuse("\"{}\" is no filter; write {}", text,
                   filter.isGaussian_
                       ? "gaussian:SIGMA, such as gaussian:1.5, or gaussian:0,2,2 with one for each axis"
                       : "box:N, such as box:5, or box:1,5,5 with a whole number for each axis");
        }
        filter.sizes_.push_back(size);
    }
    return filter;
}

std::vector<double> NamedFilter::tapsOf(double size) const {
    if (size == 0) {
        return {1};
    }
    return isGaussian_ ? taps::gaussian<double>(size) : taps::box<double>(static_cast<std::int64_t>(size));
}

Array NamedFilter::kernelFor(const ArrayInfo& input, const ProblemOptions& problem) const {
    if (problem.matrix) {
        refuse("--matrix needs a kernel from a file");
    }
    const bool isList = input.isTable && std::ranges::min(input.shape) == 1;
    const std::size_t count = !problem.axes.empty() ? problem.axes.size() : isList ? 1 : spaceRankOf(input);
    if (sizes_.size() != 1 && sizes_.size() != count) {
        refuse("the filter has {} sizes, but {} axes are convolved; give one size, or one for each axis",
               sizes_.size(), count);
    }

    // Beside a plain array, a kernel's axes are taken as they are, so it needs a single tap along the others.
    std::vector<int> axes(count);
    std::iota(axes.begin(), axes.end(), 0);
    Shape shape(count);
    if (input.medium == Medium::Numbers && !problem.axes.empty() && !isList) {
        axes = plainAxesOf(input, problem.axes);
        shape.assign(input.shape.size(), 1);
    }
    std::vector<double> joined;
    for (std::size_t i = 0; i < count; ++i) {
        const std::vector<double> factor = tapsOf(sizes_[i % sizes_.size()]);
        shape[axes[i]] = std::ssize(factor);
        joined.insert(joined.end(), factor.begin(), factor.end());
    }
    return {.info = {.shape = std::move(shape)}, .values = Values(std::move(joined)), .isSeparable = true};
}

} // namespace gpuconv::cli
