#include "fusion/codegen/totals.hpp"

#include "fusion/codegen/shared_tile.hpp"

#include "fft/factoring.hpp"
#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {
namespace {

/// Adds up terms pairwise, so that the rounding error grows only with the logarithm of their number.
ir::Value sumOf(std::span<const ir::Value> terms) {
    if (terms.size() == 1) {
        return terms.front();
    }
    const ir::Value first = sumOf(terms.first(terms.size() / 2));
    return first + sumOf(terms.subspan(terms.size() / 2));
}

/// Splits a radix into factors of at most 8, or larger primes; for example, 32 into 8 and 4. Each factor
/// takes one exchange through the tile, in which a thread adds up that many sums.
std::vector<std::int64_t> hopsOf(std::int64_t radix) {
    constexpr std::int64_t mostTerms = 8;
    std::vector<std::int64_t> hops{1};
    for (const std::int64_t prime : fft::primeFactors(radix)) {
        if (hops.back() > 1 && hops.back() * prime > mostTerms) {
            hops.push_back(prime);
        } else {
            hops.back() *= prime;
        }
    }
    return hops;
}

} // namespace

ir::Value Totals::ownSum(const Node& total, const ThreadCoord& coord) const {
    ArrayView terms = pass_.source;
    terms.operand.function = std::make_shared<const Function>(Function{{total.operands.front()}});
    terms.operand.isConjugated = false;
    for (AxisMap& map : terms.axes) {
        map.negateBehind = false;
        map.line.chirp = {};
    }
    std::vector<ir::Value> reals;
    std::ranges::transform(ArrayAccess(context_, terms).load(coord, coord.stage().butterfly.radix),
                           std::back_inserter(reals), &fft::Complex::re);
    return sumOf(reals);
}

void Totals::exchange(const std::vector<ir::Value>& sums, const ForEachRound& forEachRound) const {
    ir::Builder& builder = context_.builder;
    const int tile = context_.kernel.tile;
    const auto cellOf = [&](const ThreadCoord& coord) {
        return coord.sumInTile([&](int d) { return pass_.mapping.cellStrides[d]; }, 0);
    };

    for (const Stage& later : std::span(pass_.stages).subspan(1)) {
        if (!later.has(Step::Forward)) {
            break;
        }
        const bool isInSubgroup =
            &later == &pass_.stages[1] && pass_.mapping.stages.front().exchange == ExchangeLevel::Subgroup;
        const auto barrier = [&] {
            if (isInSubgroup) {
                builder.subgroupBarrier(pass_.mapping.subgroupSize);
            } else {
                builder.barrier();
            }
        };

        std::int64_t below = 1;
        for (const std::int64_t hop : hopsOf(later.butterfly.radix)) {
            forEachRound([&](const ThreadCoord& coord, std::int64_t round) {
                builder.store(tile, swizzled(cellOf(coord), pass_.mapping.swizzle),
                              std::vector(builder.buffer(tile).width, builder.read(sums[round])),
                              builder.boolean(true));
            });
            barrier();
            forEachRound([&](const ThreadCoord& coord, std::int64_t round) {
                const std::int64_t stride = below * pass_.mapping.cellStrides[later.digit];
                const ir::Value digit = coord.sumInTile([&](int d) { return d == later.digit ? 1 : 0; }, 0);
                const ir::Value first = cellOf(coord) + digit / below % hop * -stride;
                std::vector<ir::Value> terms(hop);
                for (std::int64_t term = 0; term < hop; ++term) {
                    terms[term] =
                        builder.load(tile, swizzled(first + term * stride, pass_.mapping.swizzle)).front();
                }
                builder.assign(sums[round], sumOf(terms));
            });
            barrier();
            below *= hop;
        }
    }
}

void Totals::find(const ForEachRound& forEachRound) {
    ir::Builder& builder = context_.builder;
    variables_.clear();
    for (std::size_t t = 0; t < pass_.totals.size() && pass_.stages.size() > 1; ++t) {
        builder.comment("A total over each transform's samples");
        std::vector<ir::Value> sums(pass_.rounds(pass_.stages.front()));
        std::ranges::generate(sums, [&] { return builder.variable(context_.constant(0).re); });
        forEachRound([&](const ThreadCoord& coord, std::int64_t round) {
            provide(coord, builder.integer(round));
            builder.assign(sums[round], ownSum(*pass_.totals[t], coord));
        });
        exchange(sums, forEachRound);
        variables_.push_back(std::move(sums));
    }
}

void Totals::provide(const ThreadCoord& coord, ir::Value round) {
    for (std::size_t t = 0; t < pass_.totals.size(); ++t) {
        if (pass_.stages.size() == 1) {
            context_.totals[pass_.totals[t]] = ownSum(*pass_.totals[t], coord);
        } else if (t < variables_.size()) {
            context_.totals[pass_.totals[t]] =
                context_.builder.read(variables_[t][round.instruction().integer]);
        }
    }
}

} // namespace gpuconv::fusion
