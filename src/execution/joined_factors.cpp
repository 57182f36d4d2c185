#include "execution/joined_factors.hpp"

#include "execution/host_taps.hpp"
#include "execution/view_checks.hpp"
#include "support/fail.hpp"
#include <fmt/ranges.h>

namespace gpuconv {

JoinedFactors::JoinedFactors(std::span<const ConstView> views, const CheckedSpec& spec, const Device& device,
                             backend::Queue& queue)
    : parts(views.begin(), views.end()) {
    const VariableLayout& whole = spec.prepared;
    std::vector<const fusion::Axis*> factors;
    std::size_t along = 0;
    for (std::size_t own = 0; own < whole.problemAxes.size(); ++own) {
        if (const fusion::Axis& axis = spec.job.problem.axes[whole.problemAxes[own]];
            axis.filter.factorStart) {
            factors.push_back(&axis);
            along = own;
        }
    }
    if (factors.empty() || whole.parts > 1 || views.size() == 1) {
        return;
    }
    if (views.size() != factors.size()) {
        fail(invalid,
             "the kernel is separable along {} axes, so it takes a list of taps for each, or all joined in "
             "one array of shape {}; but {} views are given",
             factors.size(), whole.shape, views.size());
    }

    joined_.resize(whole.spanBytes());
    parts = {ConstView(joined_.data(), whole.type, whole.span())};
    for (std::size_t f = 0; f < factors.size(); ++f) {
        const fusion::Line& line = factors[f]->filter;
        ArrayLayout given{fmt::format("factor along axis {}", factors[f]->label), whole.type, whole.shape};
        given.shape[along] = line.count;
        given.strides = denseStrides(given.shape);
        if (views[f].size() != given.elements()) {
            fail(invalid, "the {} has {} taps, but the expected shape {} has {}", given.name, views[f].size(),
                 given.shape, given.elements());
        }
        checkViews(views.subspan(f, 1), given, device);
        const HostTaps onHost(views.subspan(f, 1), given, queue);

        ArrayLayout place = whole;
        place.shape = given.shape;
        place.offset = whole.origin() + line.factorStart.value_or(0) * line.stride - place.origin();
        regionOf(parts.front(), place, given.strides)
            .scatter(0, {hostBytesOf(onHost.parts.front()), static_cast<std::size_t>(given.spanBytes())});
    }
}

} // namespace gpuconv
