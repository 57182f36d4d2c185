#include "fusion/codegen/pass_lowering.hpp"

#include "fusion/codegen/blocked_sum.hpp"
#include "fusion/codegen/butterflies.hpp"
#include "fusion/codegen/call_bounds.hpp"
#include "fusion/codegen/finishing_lowering.hpp"
#include "fusion/codegen/handover.hpp"
#include "fusion/codegen/partial_results.hpp"
#include "fusion/codegen/stencil/stencil_lowering.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// The comment that precedes a stage in the generated source. `work` says what the code there does; if it is
/// empty, the comment lists all of the stage's steps.
std::string describe(const Pass& pass, const Stage& stage, std::string_view work = {}) {
    constexpr std::array names{"forward", "multiply", "inverse", "scale and keep", "recall", "sum"};
    std::vector<std::string_view> steps(stage.steps.size());
    std::ranges::transform(stage.steps, steps.begin(),
                           [&](Step step) { return names[static_cast<int>(step)]; });
    return fmt::format("Radix {}, stride {}, {} butterflies: {}", describe(stage.butterfly),
                       pass.digits[stage.digit].weight, pass.butterflies(stage),
                       fmt::join(work.empty() ? steps : std::vector{work}, ", "));
}

/// A view as it lies in memory, without its function.
ArrayView asStored(ArrayView view) {
    view.operand.function = nullptr;
    view.handing = Handing::Memory;
    return view;
}

/// Generates the code of one pass: its stages, the exchanges between them, and its loop if it has one.
class Lowering {
public:
    Lowering(PassContext& context, ir::Value group, Items items)
        : pass_(context.pass), middle_(pass_.middle()), context_(context), builder_(context.builder),
          tile_(context), totals_(context), butterflies_(context, tile_, totals_), items_(items),
          group_(group) {}

    void run() {
        if (pass_.wholeTurns() > 1) {
            lowerWholeLoop();
        } else if (pass_.combinesEachTurn()) {
            lowerBankLoop();
        } else {
            withPartials([&] {
                if (pass_.holdsResults()) {
                    lowerHolding();
                } else {
                    lowerOnce();
                }
            });
        }
    }

    /// Loads the source into registers, as it is before its function.
    void fill(Handover& handover) {
        const Stage& first = pass_.stages.front();
        forEachRound(first, [&](const ThreadCoord& coord, std::int64_t) {
            const ArrayView stored = asStored(pass_.source);
            const Values values = ArrayAccess(context_, stored).load(coord, first.butterfly.radix);
            for (int k = 0; k < std::ssize(values); ++k) {
                handover.put(context_, k, std::array{values[k].re, values[k].im});
            }
        });
    }

    /// Stores the results that the sink's function has left in registers.
    void drain(const Handover& handover) {
        const Stage& last = pass_.stages.back();
        forEachRound(last, [&](const ThreadCoord& coord, std::int64_t) {
            Values values;
            for (int k = 0; k < last.butterfly.radix; ++k) {
                const std::vector<ir::Value> parts = handover.take(context_, k);
                values.push_back({parts.front(), parts.back()});
            }
            const ArrayView stored = asStored(pass_.sink);
            ArrayAccess(context_, stored).store(coord, values);
        });
    }

private:
    void withPartials(const std::function<void()>& body) { PartialResults::collect(context_, group_, body); }

    /// Lowers the whole pass, unless it loops over a bank in several stages, or as a whole.
    void lowerOnce() {
        if (!pass_.multiplies()) {
            lowerStages(pass_.stages);
        } else if (pass_.stages.size() == 1 || pass_.sumTurns() * pass_.bankTurns() == 1) {
            lowerStages(before());
            lowerMiddle();
            lowerStages(after());
        } else {
            lowerSumLoop();
        }
    }

    /// Lowers a pass whose results wait in registers until all threads have mended theirs.
    void lowerHolding() {
        const Stage& last = pass_.stages.back();
        std::generate_n(std::back_inserter(butterflies_.held), pass_.rounds(last), [&] {
            return perBin<Variable>(pass_.outputs(), last.butterfly.radix,
                                    [&] { return Variable(builder_, context_.scalar()); });
        });
        lowerOnce();
        builder_.barrier();
        builder_.comment("Store the results");
        forEachRound(last, [&](const ThreadCoord& coord, std::int64_t round) {
            const Channels results = valuesOf(butterflies_.held[round]);
            for (int o = 0; o < (last.has(Step::Multiply) ? pass_.outputs() : 1); ++o) {
                ArrayAccess(context_, pass_.sink).store(coord.inChannels(0, o), results[o]);
            }
        });
    }

    /// The stages before and after the middle one, in a pass that multiplies.
    std::span<const Stage> before() const { return std::span(pass_.stages).first(pass_.stages.size() / 2); }
    std::span<const Stage> after() const {
        return std::span(pass_.stages).last(pass_.sink.isDropped() ? 0 : pass_.stages.size() / 2);
    }

    // Stages

    void lowerStages(std::span<const Stage> stages) {
        for (const Stage& stage : stages) {
            if (&stage == &pass_.stages.front()) {
                totals_.find([&](const auto& body) { forEachRound(stage, body); });
            }
            builder_.comment(describe(pass_, stage));
            if (pass_.joinsNext(stage)) {
                continue;
            }
            tile_.begin(stage);
            if (pass_.joinsLast(stage)) {
                forEachCoord(*std::prev(&stage), group_,
                             std::bind_front(&Butterflies::lowerJoined, &butterflies_));
            } else {
                forEachCoord(stage, group_, std::bind_front(&Butterflies::lowerButterfly, &butterflies_));
            }
            endStage(stage);
        }
    }

    /// Hands a stage's values on to the next stage, if there is one. After the multiply, it also prefetches.
    void endStage(const Stage& stage) {
        if (stage.has(Step::Multiply)) {
            forgetIndices();
            prefetch();
        }
        if (&stage != &pass_.stages.back() && !(stage.has(Step::Multiply) && after().empty())) {
            tile_.exchange(stage,
                           [&](const Stage& each, const auto& body) { forEachCoord(each, group_, body); });
        }
    }

    /// Hides the thread's and the work-group's index from the device's compiler. It would otherwise keep the
    /// twiddles and addresses of earlier stages for the later ones, and spill them from registers.
    void forgetIndices() {
        context_.thread = builder_.opaque(context_.thread);
        group_ = builder_.opaque(group_);
    }

    /// Lowers the stage that multiplies, for a pass that has no loop over a sum or a bank, or no other stage.
    /// In the second case the loop crosses no barrier, so it goes inside each butterfly.
    void lowerMiddle() {
        builder_.comment(describe(pass_, middle_));
        tile_.begin(middle_);
        forEachCoord(middle_, group_, [&](const ThreadCoord& coord) {
            if (pass_.isBlockedProduct()) {
                lowerBlockedSum(context_, coord, std::bind_front(&Butterflies::finish, &butterflies_));
                return;
            }
            if (pass_.sumTurns() > 1) {
                butterflies_.finish(coord, sumOverTurns(coord));
                return;
            }
            const Channels bins = butterflies_.start(coord);
            forEachFilter([&](ir::Value turn) {
                butterflies_.finish(coord.inTurn(turn), butterflies_.product(coord.inTurn(turn), bins));
            });
        });
        endStage(middle_);
    }

    /// Adds up one butterfly's products over all terms of the sum, in a pass with a single stage.
    Channels sumOverTurns(const ThreadCoord& coord) {
        if (pass_.mapping.unrollsLoop) {
            Channels sums = butterflies_.zeros();
            for (std::int64_t turn = 0; turn < pass_.sumTurns(); ++turn) {
                const ThreadCoord term = coord.inTurn(builder_.integer(turn));
                sums = multiplyAdd(context_, term, butterflies_.start(term), std::move(sums));
            }
            return sums;
        }
        PerBin<Accumulator> sums = butterflies_.accumulators();
        builder_.repeat(pass_.sumTurns(), [&](ir::Value turn) {
            update(sums, butterflies_.product(coord.inTurn(turn), butterflies_.start(coord.inTurn(turn))),
                   &Accumulator::add);
        });
        return valuesOf(sums);
    }

    /// Lowers a pass of several stages that loops over the terms of a sum. Each turn transforms one term and
    /// adds its product to sums in registers. The inverse stages run once, after the loop.
    void lowerSumLoop() {
        std::vector<PerBin<Accumulator>> sums(pass_.rounds(middle_));
        std::ranges::generate(sums, [&] { return butterflies_.accumulators(); });

        inLoop(builder_.integer(pass_.sumTurns()), pass_.sumTurns(), [&] {
            lowerStages(before());
            forEachRound("forward, multiply and add", [&](const ThreadCoord& coord, std::int64_t round) {
                update(sums[round], butterflies_.product(coord, butterflies_.start(coord)),
                       &Accumulator::add);
            });
        });
        forEachRound("inverse", [&](const ThreadCoord& coord, std::int64_t round) {
            butterflies_.finish(coord, valuesOf(sums[round]));
        });
        endStage(middle_);
        lowerStages(after());
    }

    /// Lowers a pass of several stages that loops over the filters of a bank. The forward stages run once,
    /// and their bins wait in registers. Each turn multiplies those by one filter, and runs the inverse
    /// stages.
    void lowerBankLoop() {
        lowerStages(before());
        std::vector<PerBin<Variable>> bins(pass_.rounds(middle_));
        std::ranges::generate(bins, [&] {
            return perBin<Variable>(pass_.inputs(), middle_.butterfly.bins(),
                                    [&] { return Variable(builder_, context_.scalar()); });
        });
        forEachRound("forward", [&](const ThreadCoord& coord, std::int64_t round) {
            update(bins[round], butterflies_.start(coord), &Variable::assign);
        });

        inLoop(filtersOfGroup(), pass_.bankTurns(), [&] {
            withPartials([&] {
                forEachRound("multiply, inverse", [&](const ThreadCoord& coord, std::int64_t round) {
                    butterflies_.finish(coord, butterflies_.product(coord, valuesOf(bins[round])));
                });
                endStage(middle_);
                lowerStages(after());
            });
        });
    }

    /// Lowers a pass that loops as a whole over held channels, or over the elements of a run. The sums of its
    /// running writes are declared before the loop, for the worst case: a value may have two images, and be
    /// stored in each part of its array. Sums that stay unused cost nothing.
    void lowerWholeLoop() {
        const auto parts = pass_.runTurns() > 1 ? std::ssize(pass_.partsOf(*pass_.runView())) : 0;
        for (const Stage& stage : pass_.stages) {
            std::generate_n(std::back_inserter(context_.spareSums),
                            2 * parts * pass_.rounds(stage) * pass_.keptScalars(stage), [&] {
                                return Accumulator(builder_, context_.scalar(), Accumulator::Kind::Plain);
                            });
        }
        inLoop(builder_.integer(pass_.wholeTurns()), pass_.wholeTurns(),
               [&] { withPartials([&] { lowerOnce(); }); });
    }

    // Loops

    /// Emits a loop of `count` turns, at most `most`, around whole stages. If the pass uses the tile, each
    /// turn ends with a barrier, because the next turn overwrites the cells that this one read last.
    void inLoop(ir::Value count, std::int64_t most, const std::function<void()>& body) {
        const std::array outside{group_, context_.thread, context_.turn};
        const ir::Value thread = builder_.variable(context_.thread);
        builder_.repeat(count, most, [&](ir::Value turn) {
            // The thread's index is hidden anew in each turn. The compiler would otherwise hoist the twiddles
            // and addresses out of the loop, and spill them.
            context_.turn = turn;
            context_.thread = builder_.opaque(builder_.read(thread));
            builder_.assign(thread, context_.thread);
            body();
            if (pass_.stages.size() > 1) {
                builder_.barrier();
            }
        });
        std::tie(group_, context_.thread, context_.turn) = std::tuple_cat(outside);
    }

    /// The turns of this work-group's loop over a bank. The last work-group along the bank may have fewer
    /// than the others.
    ir::Value filtersOfGroup() {
        const int d = pass_.loopDigit();
        const Digit& digit = pass_.digits[d];
        const ir::Value turns = builder_.integer(pass_.turns(d));
        if (!digit.extent.isVariable() && digit.extent.bound % (pass_.width(d) * pass_.turns(d)) == 0) {
            return turns;
        }
        const ir::Value first =
            ThreadCoord(pass_, middle_, context_.kernel.firstItem(), group_, builder_.integer(0))
                .position(digit.axis, 0)
                .value;
        const ir::Value end = digit.extent.isVariable()
                                  ? context_.kernel.endOf(digit.extent)
                                  : builder_.integer(digit.extent.bound / pass_.width(d));
        const ir::Value left = end - first / pass_.width(d);
        return select(left < turns, left, turns);
    }

    void forEachFilter(const std::function<void(ir::Value)>& body) {
        if (pass_.bankTurns() > 1) {
            builder_.repeat(filtersOfGroup(), pass_.bankTurns(), body);
        } else {
            body(context_.turn);
        }
    }

    /// The butterfly that a thread takes in one round of a stage, and whether it exists. It does not if it
    /// lies beyond the tile, the grid, or the call's items or lengths.
    std::pair<ThreadCoord, ir::Value> butterflyIn(const Stage& stage, ir::Value group, ir::Value round) {
        const ir::Value butterfly = pass_.butterflyOf(stage, context_.thread, round);
        const ThreadCoord coord =
            ThreadCoord(pass_, stage, context_.kernel.firstItem(), group, butterfly).inTurn(context_.turn);
        const bool hasPartRound = pass_.butterflies(stage) % pass_.mapping.threads != 0;
        const ir::Value inTile = hasPartRound ? butterfly < pass_.butterflies(stage) : builder_.boolean(true);
        const ir::Value isWanted =
            items_ == Items::Tested ? isTaken(context_, coord) : builder_.boolean(true);
        return {coord, isWithinLengths(context_, coord, both(both(inTile, isWanted), coord.isOnGrid()))};
    }

    /// Emits `body` for that butterfly, behind a guard unless it `isKnownToExist`.
    void inRound(const Stage& stage, ir::Value group, ir::Value round,
                 const std::function<void(const ThreadCoord&)>& body, bool isKnownToExist = false) {
        const std::pair<ThreadCoord, ir::Value> butterfly = butterflyIn(stage, group, round);
        tile_.setRound(round);
        context_.round = round;
        builder_.when(isKnownToExist ? builder_.boolean(true) : butterfly.second,
                      [&] { body(butterfly.first); });
    }

    /// Whether the unrolled rounds of a pointwise pass get a second copy without guards, for the threads
    /// whose elements all exist. A guard keeps a round's loads from starting before the round before has
    /// ended.
    bool hasUnguardedCopy(const Stage& stage) const {
        return pass_.stages.size() == 1 && stage.butterfly.radix == 1 && !pass_.multiplies() &&
               !pass_.direct && pass_.wholeTurns() == 1 && !pass_.mapping.merge &&
               !context_.kernel.isRagged() && pass_.rounds(stage) > 1 &&
               pass_.butterflies(stage) % pass_.mapping.threads == 0;
    }

    /// Emits `body` for each of a thread's butterflies in a stage, unrolled or in a loop as the mapping says.
    void forEachCoord(const Stage& stage, ir::Value group,
                      const std::function<void(const ThreadCoord&)>& body) {
        if (!pass_.mappingOf(stage).isUnrolled) {
            builder_.repeat(pass_.rounds(stage),
                            [&](ir::Value round) { inRound(stage, group, round, body); });
            return;
        }
        ir::Value allExist = builder_.boolean(hasUnguardedCopy(stage));
        for (std::int64_t round = 0; round < pass_.rounds(stage) && !allExist.is(0); ++round) {
            allExist = both(allExist, butterflyIn(stage, group, builder_.integer(round)).second);
        }
        for (const bool isUnguarded : {true, false}) {
            builder_.when(isUnguarded ? allExist : negation(allExist), [&] {
                for (std::int64_t round = 0; round < pass_.rounds(stage); ++round) {
                    inRound(stage, group, builder_.integer(round), body, isUnguarded);
                }
            });
        }
    }

    /// Emits `body` for each of a thread's butterflies in a stage, with the number of its round. The rounds
    /// are always unrolled, so that each can have variables of its own.
    void forEachRound(const Stage& stage, const std::function<void(const ThreadCoord&, std::int64_t)>& body) {
        for (std::int64_t round = 0; round < pass_.rounds(stage); ++round) {
            inRound(stage, group_, builder_.integer(round),
                    [&](const ThreadCoord& coord) { body(coord, round); });
        }
    }

    /// Emits the unrolled rounds of one part of the middle stage. `part` names it in the generated comment.
    void forEachRound(std::string_view part,
                      const std::function<void(const ThreadCoord&, std::int64_t)>& body) {
        builder_.comment(describe(pass_, middle_, part));
        tile_.begin(middle_);
        forEachRound(middle_, body);
    }

    /// Prefetches into the cache the source of a later work-group, if the mapping asks for that.
    void prefetch() {
        if (pass_.mapping.prefetchDistance == 0) {
            return;
        }
        builder_.comment(
            fmt::format("Prefetch for the work-group {} further on", pass_.mapping.prefetchDistance));
        const ir::Value later = group_ + pass_.mapping.prefetchDistance;
        builder_.when(later < pass_.groups(), [&] {
            forEachCoord(pass_.stages.front(), later, [&](const ThreadCoord& coord) {
                builder_.when(isTaken(context_, coord), [&] {
                    for (int b = 0; b < pass_.blockSize(coord.stage()); ++b) {
                        ArrayAccess(context_, pass_.source)
                            .prefetch(coord.inBlock(builder_.integer(b)), context_.thread);
                    }
                });
            });
        });
    }

    const Pass& pass_;
    const Stage& middle_;
    PassContext& context_;
    ir::Builder& builder_;
    SharedTile tile_;
    Totals totals_;
    Butterflies butterflies_;
    Items items_;
    ir::Value group_;
};

} // namespace

void lowerPass(PassContext& context, ir::Value group, Items items) {
    if (context.pass.finishing) {
        lowerFinishing(context, group);
    } else if (context.pass.mapping.stencil) {
        PartialResults::collect(context, group, [&] { lowerStencil(context, group); });
    } else {
        Lowering(context, group, items).run();
    }
}

void fillFromSource(PassContext& context, ir::Value group, Items items, Handover& handover) {
    Lowering(context, group, items).fill(handover);
}

void drainToSink(PassContext& context, ir::Value group, Items items, const Handover& handover) {
    Lowering(context, group, items).drain(handover);
}

} // namespace gpuconv::fusion
