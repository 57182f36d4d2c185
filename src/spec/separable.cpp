#include "spec/separable.hpp"

#include "spec/checked_arrays.hpp"

namespace gpuconv {

VariableLayout placeFactors(fusion::Problem& problem, const Settings& settings, const Broadcast& broadcast) {
    if (!settings.hasFilter || settings.preparesInput) {
        fail(invalid, "separable needs a kernel shape, and cannot go with prepareInput");
    }
    const Shape& shape = settings.filter.shape;
    const std::vector<int> places = broadcast.placesIn(fusion::filterArray, shape.size());
    std::vector<std::size_t> factors;
    Settings::Array joined = settings.filter;
    std::int64_t taps = 0;
    for (std::size_t a = 0; a < places.size(); ++a) {
        if (problem.axes[a].isConvolved() && places[a] >= 0) {
            factors.push_back(a);
            taps += std::min(std::exchange(joined.shape[places[a]], 1), maxElements + 1);
        }
    }
    if (factors.empty()) {
        fail(invalid, "the kernel is separable, but its shape {} has none of the convolved axes", shape);
    }
    const int last = places[factors.back()];
    joined.shape[last] = taps;
    VariableLayout layout =
        placeArray(problem, fusion::filterArray, "kernel", joined, settings.type, broadcast);
    for (std::int64_t start = 0; const std::size_t a : factors) {
        fusion::Line& line = problem.axes[a].filter = fusion::Line::plain(shape[places[a]], 0);
        line.stride = layout.strides[last];
        line.factorStart = std::exchange(start, start + line.count);
    }
    return layout;
}

} // namespace gpuconv
