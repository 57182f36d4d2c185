#include "fusion/codegen/stencil/stencil_tile.hpp"
#include <fmt/format.h>

namespace gpuconv::fusion {

StencilTile::StencilTile(PassContext& passContext, ir::Value group)
    : context(passContext), builder(context.builder), stencil(*context.pass.mapping.stencil),
      sum(*context.pass.direct),
      coord(context.pass, context.pass.middle(), context.kernel.firstItem(), group, builder.integer(0)),
      corner(coord.positions()) {
    corner[stencil.row] = corner[stencil.row] * stencil.colours;
    for (std::size_t a = 0; a < corner.size(); ++a) {
        const bool isSliced =
            context.pass.axisExtents[a].countsItems() && context.pass.mapping.sliceItems > 0;
        corner[a].bounds.high -= isSliced ? 0 : corner[a].bounds.high % stencil.axes[a].tile;
    }
}

StencilTile StencilTile::movedBy(const Positions& tiles) const {
    StencilTile moved = *this;
    for (std::size_t a = 0; a < corner.size(); ++a) {
        moved.corner[a] = corner[a] + tiles[a] * stencil.axes[a].tile;
    }
    return moved;
}

Positions StencilTile::digitsOf(ir::Value counter, const Counts& counts) const {
    Positions digits(counts.size());
    for (std::size_t a = counts.size(); a-- > 0;) {
        digits[a] = counter.isConstant()
                        ? constantPosition(builder, counter.instruction().integer % counts[a])
                        : Position{counter % counts[a], {0, counts[a] - 1}};
        counter = counter / counts[a];
    }
    return digits;
}

StencilTile::Task StencilTile::taskOf(const Spread& spread, ir::Value round) const {
    const ir::Value thread = builder.threadIndex();
    Task task{digitsOf(thread, spread.threads), thread < productOf(spread.threads)};
    const Positions rounds = digitsOf(round, spread.rounds);
    for (std::size_t a = 0; a < rounds.size(); ++a) {
        const Position index = task.index[a] + rounds[a] * spread.threads[a];
        task.exists = both(task.exists, index.isBelow(spread.tasks[a]));
        task.index[a] = index.given({0, spread.tasks[a] - 1});
    }
    return task;
}

ThreadCoord StencilTile::coordAt(Positions positions) const {
    if (stencil.colourAxis >= 0) {
        positions[stencil.colourAxis] = {positions[stencil.row].value % stencil.colours,
                                         {0, stencil.colours - 1}};
        positions[stencil.row] = positions[stencil.row] / stencil.colours;
    }
    return coord.at(std::move(positions));
}

Positions StencilTile::termOf(ir::Value turn) const {
    Counts terms(stencil.axes.size());
    std::ranges::transform(stencil.axes, terms.begin(),
                           [](const SumAxis& axis) { return axis.isSummed ? axis.terms : 1; });
    return digitsOf(turn, terms);
}

ir::Value StencilTile::isInCall(const ThreadCoord& placed, const ArrayView& view) const {
    ir::Value isWithin = builder.boolean(true);
    for (int a = 0; a < std::ssize(stencil.axes); ++a) {
        if (!stencil.axes[a].isConvolved && view.axes[a].length > 1) {
            const Extent& extent = context.pass.axisExtents[a];
            const Position position = placed.position(a, 0);
            isWithin = both(isWithin, extent.isVariable() ? position.value < context.kernel.endOf(extent)
                                                          : position.isBelow(extent.bound));
        }
    }
    return isWithin;
}

ir::Value StencilTile::isOnGrid(const ThreadCoord& placed) const {
    ir::Value isWithin = isInCall(placed, context.pass.sink);
    for (int a = 0; a < std::ssize(stencil.axes); ++a) {
        isWithin = both(isWithin, placed.position(a, 0).isBelow(context.pass.axisExtents[a].bound));
    }
    return isWithin;
}

ir::Value StencilTile::cellAt(const Stencil::Box& box, const Positions& index) {
    ir::Value cell = index.front().value.builder->integer(box.start);
    for (std::size_t a = 0; a < index.size(); ++a) {
        cell = cell + index[a].value * box.strides[a];
    }
    return cell;
}

void StencilTile::forEachBlock(const Stencil::Sweep& sweep,
                               const std::function<void(const Positions&)>& body) const {
    builder.comment(fmt::format("Blocks of {} outputs, with {} products", productOf(sweep.block),
                                Stencil::productsOfBlock(sweep)));
    builder.repeat(productOf(sweep.spread.rounds), [&](ir::Value round) {
        const Task task = taskOf(sweep.spread, round);
        builder.when(task.exists, [&] { body(task.index); });
    });
}

Values StencilTile::loadCell(ir::Value cell) const {
    const std::vector<ir::Value> scalars = builder.load(context.kernel.tile, cell);
    Values values(stencil.vector);
    for (std::size_t element = 0; element < values.size(); ++element) {
        values[element] = stencil.holdsComplex ? fft::Complex{scalars[2 * element], scalars[2 * element + 1]}
                                               : fft::Complex{scalars[element], context.constant(0).im};
    }
    return values;
}

void StencilTile::storeCell(ir::Value cell, const Values& values, ir::Value condition) const {
    std::vector<ir::Value> scalars;
    for (const fft::Complex& value : values) {
        scalars.push_back(value.re);
        if (stencil.holdsComplex) {
            scalars.push_back(value.im);
        }
    }
    builder.store(context.kernel.tile, cell, scalars, condition);
}

} // namespace gpuconv::fusion
