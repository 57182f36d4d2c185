#include "fusion/codegen/stencil/gradient_lowering.hpp"

#include "fusion/codegen/stencil/sweep.hpp"
#include "fusion/codegen/stencil/window_loader.hpp"
#include "fusion/plan/gradient_passes.hpp"

namespace gpuconv::fusion {

namespace {

/// Adds the products of one tile to a thread's sums.
void addTile(const StencilTile& tile, std::vector<Variable>& sums) {
    ir::Builder& builder = tile.builder;
    const WindowLoader::Turn only{constantPosition(builder, 0), tile.termOf(builder.integer(0))};
    WindowLoader loader(tile);
    loader.fetch(only, builder.boolean(true));
    loader.deposit(only);
    builder.barrier();
    const SweepWork work(tile, tile.stencil.sweeps.front(), only.term);
    tile.forEachBlock(tile.stencil.sweeps.front(), [&](const Positions& block) {
        Values values(sums.size());
        std::ranges::transform(sums, values.begin(), &Variable::read);
        values = work.withTermsOf(block, std::move(values));
        for (std::size_t tap = 0; tap < sums.size(); ++tap) {
            sums[tap].assign(values[tap]);
        }
    });
    builder.barrier();
}

/// Where the cells of a thread's sums start. An odd distance between threads avoids bank conflicts.
ir::Value cellsOf(const Stencil& stencil, ir::Value thread) {
    return thread * (stencil.cellsOfSums | 1);
}

void shareSums(const StencilTile& tile, const std::vector<Variable>& sums) {
    std::vector<ir::Value> scalars;
    for (const Variable& sum : sums) {
        const fft::Complex value = sum.read();
        scalars.push_back(value.re);
        if (!tile.sum.isReal) {
            scalars.push_back(value.im);
        }
    }
    const std::int64_t width = tile.stencil.cellScalars();
    scalars.resize(tile.stencil.cellsOfSums * width, tile.context.constant(0).re);
    for (std::int64_t cell = 0; cell < tile.stencil.cellsOfSums; ++cell) {
        tile.builder.store(tile.context.kernel.tile, cellsOf(tile.stencil, tile.builder.threadIndex()) + cell,
                           std::span(scalars).subspan(cell * width, width), tile.builder.boolean(true));
    }
    tile.builder.barrier();
}

/// Adds up one cell of all threads' sums, and stores its taps among the partial sums.
void storeCell(const StencilTile& tile, ir::Value cell, const Counts& taps, const Position& chunk) {
    PassContext& context = tile.context;
    const int parts = tile.sum.isReal ? 1 : 2;
    std::vector<Accumulator> totals;
    std::generate_n(std::back_inserter(totals), tile.stencil.cellScalars() / parts, [&] {
        return Accumulator(tile.builder, context.scalar(), Accumulator::Kind::Compensated);
    });
    tile.builder.repeat(context.pass.mapping.threads, [&](ir::Value thread) {
        const std::vector<ir::Value> scalars =
            tile.builder.load(context.kernel.tile, cellsOf(tile.stencil, thread) + cell);
        for (std::size_t t = 0; t < totals.size(); ++t) {
            totals[t].add({scalars[t * parts], parts == 1 ? context.constant(0).im : scalars[t * parts + 1]});
        }
    });
    const int along = context.pass.digits.back().axis;
    for (std::int64_t t = 0; t < std::ssize(totals); ++t) {
        const ir::Value tap = cell * std::ssize(totals) + t;
        Positions positions = tile.digitsOf(tap, taps);
        for (std::size_t a = 0; a < taps.size(); ++a) {
            positions[a] = tile.stencil.axes[a].isReduced ? positions[a] : tile.corner[a];
        }
        positions[along] = positions[along] * tile.stencil.chunks + chunk;
        tile.builder.when(tap < productOf(taps), [&] {
            ArrayAccess(context, context.pass.sink).store(tile.coord.at(positions), {totals[t].read()});
        });
    }
}

} // namespace

void lowerGradient(const StencilTile& first) {
    ir::Builder& builder = first.builder;
    const Pass& pass = first.context.pass;
    const Stencil& stencil = first.stencil;
    Counts taps(stencil.axes.size());
    std::ranges::transform(stencil.axes, taps.begin(), &SumAxis::terms);
    std::vector<Variable> sums;
    std::generate_n(std::back_inserter(sums), productOf(taps),
                    [&] { return Variable(builder, first.context.scalar()); });
    for (Variable& sum : sums) {
        sum.expect(first.context.constant({0, first.sum.isReal ? 0.0 : 1.0}));
    }

    const Counts tiles = stencil.tilesOver(reducedExtentsOf(pass));
    const Position chunk{first.coord.sum([&](int d) { return d + 1 == std::ssize(pass.digits) ? 1 : 0; }, 0),
                         {0, stencil.chunks - 1}};
    builder.repeat((-chunk.value + (productOf(tiles) + stencil.chunks - 1)) / stencil.chunks,
                   ceilDivide(productOf(tiles), stencil.chunks), [&](ir::Value turn) {
                       addTile(first.movedBy(first.digitsOf(turn * stencil.chunks + chunk.value, tiles)),
                               sums);
                   });

    builder.comment("Add up the sums of all threads");
    shareSums(first, sums);
    builder.repeat(ceilDivide(stencil.cellsOfSums, pass.mapping.threads), [&](ir::Value round) {
        const ir::Value cell = round * pass.mapping.threads + builder.threadIndex();
        builder.when(cell < stencil.cellsOfSums, [&] { storeCell(first, cell, taps, chunk); });
    });
}

} // namespace gpuconv::fusion
