#include "fusion/route.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace gpuconv::fusion {
namespace {

/// The array between passes, with the untransformed axes cut to the live positions of `end`.
ArrayView betweenAt(const Route& route, const Progress& progress, const ArrayView& end) {
    if (progress.remaining == route.grid.lengths) {
        return end;
    }
    ArrayView view = route.between;
    for (std::size_t a = 0; a < view.axes.size(); ++a) {
        const bool untouched = progress.remaining[a] == route.grid.lengths[a];
        const std::int64_t live = untouched ? end.axes[a].live() : progress.bins[a] * progress.remaining[a];
        view.axes[a] = AxisMap::whole(live, view.axes[a].stride);
    }
    return view;
}

/// Appends the digits of one axis, and a forward stage for each of its factors.
void addAxis(Pass& pass, int axis, const Progress& before, std::span<const Factor> factors,
             std::int64_t live) {
    const auto carry = [&](std::int64_t extent, std::int64_t weight) {
        if (extent > 1) {
            pass.digits.push_back({axis, extent, weight});
        }
    };

    std::int64_t weight = before.remaining[axis];
    carry(before.bins[axis], weight);
    for (const auto& [factorAxis, butterfly] : factors) {
        if (factorAxis == axis) {
            weight /= butterfly.radix;
            pass.stages.push_back({static_cast<int>(pass.digits.size()), butterfly, {Step::Forward}});
            pass.digits.push_back({axis, butterfly.bins(), weight, butterfly.bins()});
        }
    }
    carry(live > 0 ? live : weight, 1);
}

/// Turns forward stages into those of a role.
void assignSteps(std::vector<Stage>& stages, Role role) {
    const auto inverted = [](Stage stage) {
        stage.steps = {Step::Inverse};
        return stage;
    };

    switch (role) {
        case Role::Forward: break;
        case Role::Prepare: stages.back().steps.push_back(Step::Keep); break;
        case Role::Inverse:
            std::ranges::reverse(stages);
            std::ranges::transform(stages, stages.begin(), inverted);
            break;
        case Role::Convolve:
            stages.back().steps = {Step::Forward, Step::Multiply, Step::Inverse};
            for (auto s = std::ssize(stages) - 2; s >= 0; --s) {
                stages.push_back(inverted(stages[s]));
            }
    }
}

/// The distance between a digit's neighbours; where the view broadcasts it, as if they were farthest apart.
std::int64_t distanceIn(const Pass& pass, const ArrayView& view, int digit) {
    const std::int64_t stride = std::abs(pass.strideIn(view, digit));
    return stride == 0 ? maxElements : std::min(stride, maxElements);
}

void widen(Pass& pass, std::int64_t lines) {
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        if (std::ranges::find(pass.stages, d, &Stage::digit) == pass.stages.end()) {
            pass.digits[d].width = 1;
        }
    }

    for (std::int64_t taken = 1;;) {
        Digit* nearest = nullptr;
        std::int64_t nearestWidth = 0;
        double nearestReach = std::numeric_limits<double>::infinity();

        for (int d = 0; d < std::ssize(pass.digits); ++d) {
            Digit& digit = pass.digits[d];
            const std::int64_t width = std::min({digit.extent, 2 * digit.width, lines * digit.width / taken});
            const auto distance = std::min(distanceIn(pass, pass.source, d), distanceIn(pass, pass.sink, d));
            const double reach = static_cast<double>(distance) * static_cast<double>(digit.width);
            if (width > digit.width && reach <= nearestReach) {
                nearest = &digit;
                nearestWidth = width;
                nearestReach = reach;
            }
        }
        if (nearest == nullptr) {
            return;
        }
        taken = taken / nearest->width * nearestWidth;
        nearest->width = nearestWidth;
    }
}

} // namespace

void Progress::advance(std::span<const Factor> factors) {
    for (const auto& [axis, butterfly] : factors) {
        bins[axis] *= butterfly.bins();
        remaining[axis] /= butterfly.radix;
    }
}

Pass Route::pass(const Progress& before, std::span<const Factor> factors, Role role) const {
    Progress after = before;
    after.advance(factors);

    const std::vector<std::int64_t>& lengths = grid.lengths;
    const ArrayView& end = role == Role::Inverse ? sink : source;
    Pass pass{.type = type};
    for (int a = 0; a < std::ssize(lengths); ++a) {
        addAxis(pass, a, before, factors, after.remaining[a] == lengths[a] ? end.axes[a].live() : 0);
    }
    assignSteps(pass.stages, role);
    for (Digit& digit : pass.digits) {
        digit.sharesKernel = grid.kernel.axes[digit.axis].length == 1;
    }

    pass.source = betweenAt(*this, role == Role::Inverse ? after : before, end);
    pass.sink = role == Role::Prepare   ? between
                : role == Role::Forward ? betweenAt(*this, after, source)
                                        : betweenAt(*this, before, sink);
    return pass;
}

ArrayView denseView(Slot slot, Type type, std::span<const std::int64_t> extents) {
    ArrayView view{.slot = slot, .type = type, .axes = std::vector<AxisMap>(extents.size())};
    std::int64_t stride = 1;
    for (auto a = std::ssize(extents) - 1; a >= 0; --a) {
        view.axes[a] = AxisMap::whole(extents[a], extents[a] > 1 ? stride : 0);
        stride = cappedProduct(stride, extents[a]);
    }
    return view;
}

ArrayView workspaceView(Type type, std::vector<std::int64_t> extents) {
    const std::int64_t row = extents.back();
    extents.back() = roundUp(row, row < 32 ? 1 : (row < 256 ? sectorBytes : lineBytes) / sizeOf(type));
    return denseView(Slot::Workspace, type, extents);
}

void tile(Pass& pass, std::int64_t lines) {
    widen(pass, lines);

    pass.groupOrder.clear();
    std::vector<int> inTile;
    for (int d = static_cast<int>(pass.digits.size()) - 1; d >= 0; --d) {
        if (pass.digits[d].width > 1) {
            inTile.push_back(d);
        }
        if (pass.digits[d].tiles() > 1) {
            pass.groupOrder.push_back(d);
        }
    }

    for (Stage& stage : pass.stages) {
        stage.lanes = inTile;
        std::erase(stage.lanes, stage.digit);
    }
    const auto coalesce = [&](Stage& stage, const ArrayView& view) {
        std::ranges::sort(stage.lanes, {}, [&](int d) { return std::pair(distanceIn(pass, view, d), -d); });
    };
    if (pass.stages.back().steps.back() != Step::Keep) {
        coalesce(pass.stages.back(), pass.sink);
    }
    coalesce(pass.stages.front(), pass.source);
}

} // namespace gpuconv::fusion
