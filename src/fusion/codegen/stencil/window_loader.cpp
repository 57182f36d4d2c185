#include "fusion/codegen/stencil/window_loader.hpp"

#include <numeric>

namespace gpuconv::fusion {

namespace {

ir::Value clamped(ir::Value value, ir::Value least, ir::Value most) {
    return select(value < least, least, select(most < value, most, value));
}

} // namespace

WindowLoader::WindowLoader(const StencilTile& tile)
    : tile_(tile), builder_(tile.builder), stencil_(tile.stencil), box_(stencil_.sweeps.front().from),
      rows_(tile.context, tile.sum.samples), corner_(tile.corner) {
    for (std::size_t a = 0; a < corner_.size(); ++a) {
        const Stencil::Axis& axis = stencil_.axes[a];
        const std::int64_t common = std::gcd(axis.perOutput, axis.divisor);
        corner_[a] = corner_[a] / (axis.divisor / common) * (axis.perOutput / common) + axis.first;
    }
    if (!rows_.isContiguous()) {
        return;
    }
    findEnds();
    held_.resize(productOf(stencil_.loads.rounds));
    for (std::vector<Variable>& vector : held_) {
        std::generate_n(std::back_inserter(vector), stencil_.vector,
                        [&] { return Variable(builder_, tile_.context.scalar()); });
    }
}

void WindowLoader::findEnds() {
    const Line& line = tile_.sum.samples.axes[stencil_.row].line;
    const std::int64_t elements = box_.extents[stencil_.row];
    const int vector = stencil_.vector;
    const ir::Value start = corner_[stencil_.row].value + rows_.shift();
    const auto vectorAt = [&](ir::Value element, bool roundsUp) {
        const ir::Value inWindow = clamped(element - start, builder_.integer(0), builder_.integer(elements));
        return (builder_.within(inWindow, {0, static_cast<double>(elements)}) + (roundsUp ? vector - 1 : 0)) /
               vector;
    };
    const ir::Value first = builder_.integer(rows_.first());
    const ir::Value end = rows_.end();
    const bool extends = line.period > 0 || line.boundary != Boundary::Zero;

    // A boundary matters only as far as the last output reaches.
    const Stencil::Axis& axis = stencil_.axes[stencil_.row];
    const ir::Value lastOutput =
        tile_.context.kernel.endOf(tile_.context.pass.axisExtents[stencil_.row]) * stencil_.colours + -1;
    const std::int64_t farthest = axis.start + std::max<std::int64_t>(axis.perTerm, 0) * (axis.terms - 1);
    const ir::Value reach =
        (lastOutput * axis.perOutput + farthest) / axis.divisor + (axis.first + rows_.shift() + 1);

    needed_ = extends ? builder_.integer(0) : vectorAt(first, false);
    neededEnd_ = vectorAt(extends ? reach : select(end < first, first, end), true);
    inside_ = clamped(vectorAt(first, true), needed_, neededEnd_);
    insideEnd_ = clamped(vectorAt(end, false), inside_, neededEnd_);
    hasEnds_ = extends || !end.isConstant() || end.instruction().integer % vector != 0 ||
               rows_.first() % vector != 0;
}

Positions WindowLoader::positionsOf(const Turn& turn, const Positions& index) const {
    Positions positions(index.size());
    for (int a = 0; a < std::ssize(index); ++a) {
        positions[a] = stencil_.axes[a].isSummed ? turn.term[a]
                       : a == stencil_.march
                           ? corner_[a] + turn.plane
                           : corner_[a] + index[a] * (a == stencil_.row ? stencil_.vector : 1);
    }
    return positions;
}

void WindowLoader::fetch(const Turn& turn, ir::Value isWanted) {
    std::vector<RowAccess::Place> places;
    ir::Value areAligned = builder_.boolean(true);
    for (std::int64_t round = 0; round < std::ssize(held_); ++round) {
        const auto [index, exists] = tile_.taskOf(stencil_.loads, builder_.integer(round));
        const ir::Value along = index[stencil_.row].value;
        const Positions positions = positionsOf(turn, index);
        const ThreadCoord coord = tile_.coordAt(positions);
        const ir::Value isInside = both(inside_ <= along, along < insideEnd_);
        places.push_back(rows_.locate(
            coord, positions[stencil_.row].value + rows_.shift(),
            both(both(isWanted, both(exists, isInside)), tile_.isInCall(coord, tile_.sum.samples))));
        if (round == 0 || !rows_.alignsAlike()) {
            areAligned = both(areAligned, rows_.isAligned(places.back()));
        }
    }
    for (const bool isWhole : {true, false}) {
        builder_.when(isWhole ? areAligned : negation(areAligned), [&] {
            std::vector<std::vector<ir::Value>> stored(places.size());
            std::ranges::transform(places, stored.begin(),
                                   [&](const RowAccess::Place& place) { return rows_.load(place, isWhole); });
            for (std::size_t round = 0; round < places.size(); ++round) {
                const Values values = rows_.valuesOf(places[round], stored[round]);
                for (std::size_t element = 0; element < values.size(); ++element) {
                    held_[round][element].assign(values[element]);
                }
            }
        });
    }
}

void WindowLoader::deposit(const Turn& turn) {
    if (!rows_.isContiguous()) {
        builder_.repeat(productOf(stencil_.loads.rounds), [&](ir::Value round) {
            const StencilTile::Task task = tile_.taskOf(stencil_.loads, round);
            builder_.when(task.exists, [&] { loadSlowly(turn, task.index); });
        });
        return;
    }
    if (hasEnds_) {
        loadEnds(turn);
    }
    for (std::int64_t round = 0; round < std::ssize(held_); ++round) {
        const auto [index, exists] = tile_.taskOf(stencil_.loads, builder_.integer(round));
        const ir::Value along = index[stencil_.row].value;
        const ir::Value isAtEnd =
            either(both(needed_ <= along, along < inside_), both(insideEnd_ <= along, along < neededEnd_));
        Values values(stencil_.vector);
        std::ranges::transform(held_[round], values.begin(), &Variable::read);
        tile_.storeCell(StencilTile::cellAt(box_, index), values,
                        hasEnds_ ? both(exists, negation(isAtEnd)) : exists);
    }
}

void WindowLoader::loadSlowly(const Turn& turn, const Positions& index) const {
    const ArrayAccess samples(tile_.context, tile_.sum.samples);
    Values values(stencil_.vector);
    for (int element = 0; element < stencil_.vector; ++element) {
        Positions positions = positionsOf(turn, index);
        positions[stencil_.row] = positions[stencil_.row] + element;
        const ThreadCoord coord = tile_.coordAt(std::move(positions));
        values[element] = samples.loadTerm(coord, tile_.isInCall(coord, tile_.sum.samples)).value;
    }
    tile_.storeCell(StencilTile::cellAt(box_, index), values, builder_.boolean(true));
}

void WindowLoader::loadEnds(const Turn& turn) const {
    Counts rows = stencil_.loads.tasks;
    const std::int64_t vectors = std::exchange(rows[stencil_.row], 1);
    const std::int64_t threads = tile_.context.pass.mapping.threads;
    const ir::Value before = inside_ - needed_;
    const ir::Value tasks =
        builder_.within(before + neededEnd_ - insideEnd_, {0, static_cast<double>(vectors)}) *
        productOf(rows);
    builder_.repeat((tasks + (threads - 1)) / threads, ceilDivide(vectors * productOf(rows), threads),
                    [&](ir::Value round) {
                        const ir::Value task = round * threads + builder_.threadIndex();
                        builder_.when(task < tasks, [&] {
                            Positions index = tile_.digitsOf(task, rows);
                            const ir::Value column = task / productOf(rows);
                            const ir::Value along =
                                select(column < before, needed_ + column, insideEnd_ + column - before);
                            index[stencil_.row] = {
                                builder_.within(along, {0, static_cast<double>(vectors - 1)}),
                                {0, vectors - 1}};
                            loadSlowly(turn, index);
                        });
                    });
}

} // namespace gpuconv::fusion
