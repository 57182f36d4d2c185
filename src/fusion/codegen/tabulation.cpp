#include "fusion/codegen/tabulation.hpp"

#include "fusion/plan/occupancy.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace gpuconv::fusion {
namespace {

using Op = Node::Op;

/// The largest subformulas of a function that are made only of constants and the coordinate `steps`.
std::vector<Formula> subformulasOf(const Function& function, const Steps& steps) {
    std::set<const Node*> pure;
    std::vector<Formula> parts;
    const auto take = [&](const Formula& formula) {
        if (formula && pure.contains(formula.get()) && std::ranges::count(parts, formula) == 0) {
            parts.push_back(formula);
        }
    };

    function.forEachNode([&](const Node& node) {
        const auto isPure = [&](const Formula& operand) { return pure.contains(operand.get()); };
        const bool isComputed =
            node.op >= Op::Negate && node.op != Op::Store && std::ranges::all_of(node.operands, isPure);
        if (isComputed || node.isConstant() || (node.op == Op::Coordinate && node.steps == steps)) {
            pure.insert(&node);
        } else {
            std::ranges::for_each(node.operands, take);
        }
    });
    take(function.value.re);
    take(function.value.im);
    return parts;
}

/// The pass's coordinate that is just the element's index along one axis of a view. Null if there is none, or
/// if the axis's map is more than a shift, so that the host cannot tell the index from the position.
const Steps* indexAlong(const Pass& pass, const ArrayView& view, int axis) {
    const AxisMap& map = view.axes[axis];
    if (!map.links.empty() || map.scale > 1 || map.behind > 0 || !map.line.isLinear() ||
        (view.halvedAxis >= 0 && view.halvedAxis != axis)) {
        return nullptr;
    }
    for (std::size_t c = 0; c < map.steps.size(); ++c) {
        const Steps& steps = pass.coordinates[c];
        if (map.steps[c] == 1 && std::ranges::count(steps, 0) + 1 == std::ssize(steps)) {
            return &steps;
        }
    }
    return nullptr;
}

/// The other digits of a stage's axis, as they count the table's entries. The threads' digits vary fastest,
/// so that neighbouring threads read neighbouring entries. The butterfly's own digit is the slowest of all.
std::vector<int> tableOrderOf(const Pass& pass, const Stage& stage) {
    std::vector<int> order;
    for (const Layout::Mode& mode : pass.mappingOf(stage).layout.at(Level::Thread)) {
        order.push_back(mode.digit);
    }
    for (int d = 0; d < std::ssize(pass.digits); ++d) {
        if (d != stage.digit && std::ranges::count(order, d) == 0) {
            order.push_back(d);
        }
    }
    std::erase_if(order, [&](int d) { return pass.digits[d].axis != pass.digits[stage.digit].axis; });
    return order;
}

} // namespace

Tabulation::Tabulation(const Pass& pass, fft::TwiddleTable& table) {
    add(pass, pass.source, pass.stages.front(), table);
    add(pass, pass.bins, pass.middle(), table);
    add(pass, pass.sink, pass.stages.back(), table);
}

void Tabulation::add(const Pass& pass, const ArrayView& view, const Stage& stage, fft::TwiddleTable& table) {
    const int axis = pass.digits[stage.digit].axis;
    const Steps* const steps =
        view.operand.function && view.axes[axis].isTransformed ? indexAlong(pass, view, axis) : nullptr;
    if (steps == nullptr) {
        return;
    }

    const std::vector<int> order = tableOrderOf(pass, stage);
    Lookup lookup{0, std::vector<std::int64_t>(pass.digits.size())};
    std::int64_t butterflies = 1;
    for (const int d : order) {
        lookup.strides[d] = std::exchange(butterflies, butterflies * pass.digits[d].extent.bound);
    }

    const AxisMap& map = view.axes[axis];
    const auto indexAt = [&](std::int64_t butterfly, std::int64_t k) {
        std::int64_t position = k * pass.weightIn(view, stage.digit);
        for (const int d : order) {
            position += butterfly / lookup.strides[d] % pass.digits[d].extent.bound * pass.weightIn(view, d);
        }
        return (axis == view.halvedAxis ? std::min(position, map.length - position) : position) + map.shift -
               map.line.first;
    };

    for (const Formula& part : subformulasOf(*view.operand.function, *steps)) {
        const bool fits = part->kind == Node::Kind::Truth || part->kind == kindOf(pass.type);
        if (!fits || !isWorthTabulating(Function{{part}}.size(), map.length)) {
            continue;
        }
        HostFormula formula(part);
        std::vector<std::complex<double>> entries;
        for (int k = 0; k < (view.isSpectral ? stage.butterfly.bins() : stage.butterfly.radix); k += 2) {
            for (std::int64_t butterfly = 0; butterfly < butterflies; ++butterfly) {
                entries.emplace_back(formula.at(indexAt(butterfly, k)),
                                     formula.at(indexAt(butterfly, k + 1)));
            }
        }
        lookups_[part.get()] = {table.append(entries), lookup.strides};
        lookups_[part.get()].strides[stage.digit] = butterflies;
    }
}

std::optional<ir::Value> Tabulation::find(const Node& node, KernelBuilder& kernel, const ThreadCoord& coord,
                                          int k) const {
    const auto found = lookups_.find(&node);
    if (found == lookups_.end() || coord.isPlaced()) {
        return std::nullopt;
    }
    const Lookup& lookup = found->second;
    ir::Builder& builder = coord.builder();
    const ir::Value value = builder.load(
        kernel.table(), coord.sum([&](int d) { return lookup.strides[d]; }, k / 2) + lookup.start)[k % 2];
    return node.isReal() ? value : builder.real(0, value.type()) < value;
}

} // namespace gpuconv::fusion
