#include "fusion/codegen/pass_lowering.hpp"

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/shared_tile.hpp"
#include "fusion/codegen/spectral_steps.hpp"
#include "fusion/codegen/totals.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::fusion {
namespace {

/// Something for each bin of each channel.
template <class T>
using PerBin = std::vector<std::vector<T>>;

template <class T, class Make>
PerBin<T> perBin(int channels, int bins, const Make& make) {
    PerBin<T> all(channels);
    for (std::vector<T>& channel : all) {
        std::generate_n(std::back_inserter(channel), bins, make);
    }
    return all;
}

template <class T>
Channels valuesOf(const PerBin<T>& held) {
    Channels channels(held.size());
    for (std::size_t c = 0; c < held.size(); ++c) {
        std::ranges::transform(held[c], std::back_inserter(channels[c]), &T::read);
    }
    return channels;
}

template <class T>
void update(PerBin<T>& held, const Channels& channels, void (T::*change)(const fft::Complex&)) {
    for (std::size_t c = 0; c < held.size(); ++c) {
        for (std::size_t k = 0; k < held[c].size(); ++k) {
            (held[c][k].*change)(channels[c][k]);
        }
    }
}

/// The comment before a stage's code. The default for `work` is all of the stage's steps.
std::string describe(const Pass& pass, const Stage& stage, std::string_view work = {}) {
    constexpr std::array names{"forward", "multiply", "inverse", "scale and keep", "recall"};
    std::vector<std::string_view> steps(stage.steps.size());
    std::ranges::transform(stage.steps, steps.begin(),
                           [&](Step step) { return names[static_cast<int>(step)]; });
    return fmt::format("Radix {}, stride {}, {} butterflies: {}", describe(stage.butterfly),
                       pass.digits[stage.digit].weight, pass.butterflies(stage),
                       fmt::join(work.empty() ? steps : std::vector{work}, ", "));
}

class Lowering {
public:
    Lowering(Frame& frame, ir::Value group, Items items)
        : pass_(frame.pass), middle_(pass_.middle()), frame_(frame), builder_(frame.builder), tile_(frame),
          totals_(frame), items_(items), group_(group), thread_(builder_.threadIndex()),
          turn_(builder_.integer(0)) {}

    void run() { pass_.runTurns() > 1 ? lowerRunLoop() : lowerOnce(); }

private:
    void lowerOnce() {
        if (!pass_.multiplies()) {
            lowerStages(pass_.stages);
        } else if (pass_.stages.size() == 1 || pass_.sumTurns() * pass_.bankTurns() == 1) {
            lowerStages(before());
            lowerMiddle();
            lowerStages(after());
        } else {
            pass_.sumTurns() > 1 ? lowerSumLoop() : lowerBankLoop();
        }
    }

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
            tile_.begin(stage);
            forEachSite(stage, group_, [&](const Site& site) { lowerButterfly(site); });
            endStage(stage);
        }
    }

    void endStage(const Stage& stage) {
        if (stage.has(Step::Multiply)) {
            forgetIndices();
            prefetch();
        }
        if (&stage != &pass_.stages.back() && !(stage.has(Step::Multiply) && after().empty())) {
            tile_.exchange(stage,
                           [&](const Stage& each, const auto& body) { forEachSite(each, group_, body); });
        }
    }

    /// Or the compiler keeps the twiddles and addresses that it has made so far for later use, and spills
    /// them.
    void forgetIndices() {
        thread_ = builder_.opaque(thread_);
        group_ = builder_.opaque(group_);
    }

    /// With any loop inside the butterfly, since it has no barrier to cross.
    void lowerMiddle() {
        builder_.comment(describe(pass_, middle_));
        tile_.begin(middle_);
        forEachSite(middle_, group_, [&](const Site& site) {
            if (pass_.sumTurns() > 1) {
                finish(site, sumOverTurns(site));
                return;
            }
            const Channels bins = start(site);
            forEachKernel(
                [&](ir::Value turn) { finish(site.inTurn(turn), product(site.inTurn(turn), bins)); });
        });
        endStage(middle_);
    }

    Channels sumOverTurns(const Site& site) {
        if (pass_.mapping.unrollsLoop) {
            Channels sums = zeros();
            for (std::int64_t turn = 0; turn < pass_.sumTurns(); ++turn) {
                const Site term = site.inTurn(builder_.integer(turn));
                sums = multiplyAdd(frame_, term, start(term), std::move(sums));
            }
            return sums;
        }
        PerBin<Accumulator> sums = accumulators();
        builder_.repeat(pass_.sumTurns(), [&](ir::Value turn) {
            update(sums, product(site.inTurn(turn), start(site.inTurn(turn))), &Accumulator::add);
        });
        return valuesOf(sums);
    }

    void lowerSumLoop() {
        std::vector<PerBin<Accumulator>> sums(pass_.rounds(middle_));
        std::ranges::generate(sums, [&] { return accumulators(); });

        inLoop(builder_.integer(pass_.sumTurns()), pass_.sumTurns(), [&] {
            lowerStages(before());
            forEachRound("forward, multiply and add", [&](const Site& site, std::int64_t round) {
                update(sums[round], product(site, start(site)), &Accumulator::add);
            });
        });
        forEachRound("inverse",
                     [&](const Site& site, std::int64_t round) { finish(site, valuesOf(sums[round])); });
        endStage(middle_);
        lowerStages(after());
    }

    void lowerBankLoop() {
        lowerStages(before());
        std::vector<PerBin<Variable>> bins(pass_.rounds(middle_));
        std::ranges::generate(bins, [&] {
            return perBin<Variable>(pass_.inputs(), middle_.butterfly.bins(),
                                    [&] { return Variable(builder_, frame_.scalar()); });
        });
        forEachRound("forward", [&](const Site& site, std::int64_t round) {
            update(bins[round], start(site), &Variable::assign);
        });

        inLoop(kernelsOfGroup(), pass_.bankTurns(), [&] {
            forEachRound("multiply, inverse", [&](const Site& site, std::int64_t round) {
                finish(site, product(site, valuesOf(bins[round])));
            });
            endStage(middle_);
            lowerStages(after());
        });
    }

    /// A value may have two images, and a place in each part of its array. Sums that stay spare cost nothing.
    void lowerRunLoop() {
        const auto parts = std::ssize(pass_.partsOf(*pass_.runView()));
        for (const Stage& stage : pass_.stages) {
            std::generate_n(std::back_inserter(frame_.spareSums),
                            2 * parts * pass_.rounds(stage) * pass_.keptScalars(stage),
                            [&] { return Accumulator(builder_, frame_.scalar(), Accumulator::Kind::Plain); });
        }
        inLoop(builder_.integer(pass_.runTurns()), pass_.runTurns(), [&] { lowerOnce(); });
    }

    // Loops

    /// Each turn ends with a barrier, since the next one writes the cells that it read last.
    void inLoop(ir::Value count, std::int64_t most, const std::function<void()>& body) {
        const std::array outside{group_, thread_, turn_};
        const ir::Value thread = builder_.variable(thread_);
        builder_.repeat(count, most, [&](ir::Value turn) {
            // Or the compiler takes the twiddles and addresses out of the loop, and spills them.
            turn_ = turn;
            thread_ = builder_.opaque(builder_.read(thread));
            builder_.assign(thread, thread_);
            body();
            if (pass_.stages.size() > 1) {
                builder_.barrier();
            }
        });
        std::tie(group_, thread_, turn_) = std::tuple_cat(outside);
    }

    /// The last work-group along a bank may have fewer turns.
    ir::Value kernelsOfGroup() {
        const int d = pass_.loopDigit();
        const Digit& digit = pass_.digits[d];
        const ir::Value turns = builder_.integer(pass_.turns(d));
        if (!digit.extent.isVariable() && digit.extent.bound % (pass_.width(d) * pass_.turns(d)) == 0) {
            return turns;
        }
        const ir::Value first = Site(pass_, middle_, frame_.draft.firstItem(), group_, builder_.integer(0))
                                    .position(digit.axis, 0)
                                    .value;
        const ir::Value end = digit.extent.isVariable()
                                  ? frame_.draft.endOf(digit.extent)
                                  : builder_.integer(digit.extent.bound / pass_.width(d));
        const ir::Value left = end - first / pass_.width(d);
        return select(left < turns, left, turns);
    }

    void forEachKernel(const std::function<void(ir::Value)>& body) {
        pass_.bankTurns() > 1 ? builder_.repeat(kernelsOfGroup(), pass_.bankTurns(), body) : body(turn_);
    }

    ir::Value isTaken(const Site& site) {
        const std::optional<int> d = pass_.itemDigit();
        return d ? site.position(pass_.digits[*d].axis, 0).value < frame_.draft.endOf(pass_.digits[*d].extent)
                 : builder_.boolean(true);
    }

    void inRound(const Stage& stage, ir::Value group, ir::Value round,
                 const std::function<void(const Site&)>& body) {
        const ir::Value butterfly = pass_.butterflyOf(stage, thread_, round);
        const Site site = Site(pass_, stage, frame_.draft.firstItem(), group, butterfly).inTurn(turn_);
        const bool isRagged = pass_.butterflies(stage) % pass_.mapping.threads != 0;
        const ir::Value inTile = isRagged ? butterfly < pass_.butterflies(stage) : builder_.boolean(true);
        const ir::Value isWanted = items_ == Items::Tested ? isTaken(site) : builder_.boolean(true);
        tile_.setRound(round);
        round_ = round;
        builder_.when(both(both(inTile, isWanted), site.isOnGrid()), [&] { body(site); });
    }

    void forEachSite(const Stage& stage, ir::Value group, const std::function<void(const Site&)>& body) {
        if (!pass_.mappingOf(stage).isUnrolled) {
            builder_.repeat(pass_.rounds(stage),
                            [&](ir::Value round) { inRound(stage, group, round, body); });
            return;
        }
        for (std::int64_t round = 0; round < pass_.rounds(stage); ++round) {
            inRound(stage, group, builder_.integer(round), body);
        }
    }

    /// They are written out, since each has registers of its own.
    void forEachRound(const Stage& stage, const std::function<void(const Site&, std::int64_t)>& body) {
        for (std::int64_t round = 0; round < pass_.rounds(stage); ++round) {
            inRound(stage, group_, builder_.integer(round), [&](const Site& site) { body(site, round); });
        }
    }

    /// Of a part of the middle stage.
    void forEachRound(std::string_view part, const std::function<void(const Site&, std::int64_t)>& body) {
        builder_.comment(describe(pass_, middle_, part));
        tile_.begin(middle_);
        forEachRound(middle_, body);
    }

    void prefetch() {
        if (pass_.mapping.prefetchDistance == 0) {
            return;
        }
        builder_.comment(
            fmt::format("Prefetch for the work-group {} further on", pass_.mapping.prefetchDistance));
        const ir::Value later = group_ + pass_.mapping.prefetchDistance;
        builder_.when(later < pass_.groups(), [&] {
            forEachSite(pass_.stages.front(), later, [&](const Site& site) {
                builder_.when(isTaken(site),
                              [&] { ArrayAccess(frame_, pass_.source).prefetch(site, thread_); });
            });
        });
    }

    // Butterflies

    void lowerButterfly(const Site& site) {
        const Stage& stage = site.stage();
        Values values = stage.has(Step::Recall) ? recall(frame_, site) : load(site);
        if (&stage == &pass_.stages.front() && pass_.source.isSpectral) {
            scale(values);
        }
        Values result = stage.has(Step::Forward) ? forward(site, values) : inverse(site, values);
        if (&stage == &pass_.stages.back() && pass_.sink.isSpectral) {
            scale(result);
        }
        stage.has(Step::Keep) ? keep(frame_, site, result) : store(site, result);
    }

    /// The middle stage up to its multiply.
    Channels start(const Site& site) {
        Channels bins(pass_.inputs());
        for (int i = 0; i < pass_.inputs(); ++i) {
            bins[i] = forward(site, load(site.inChannels(i, 0), i));
        }
        return bins;
    }

    Channels product(const Site& site, const Channels& bins) {
        return pass_.bins.operand.function ? filter(frame_, site, bins)
                                           : multiplyAdd(frame_, site, bins, zeros());
    }

    /// The middle stage from its multiply on.
    void finish(const Site& site, Channels bins) {
        for (int o = 0; o < pass_.outputs() && !pass_.sink.isDropped(); ++o) {
            scale(bins[o]);
            store(site.inChannels(0, o), inverse(site, bins[o]), o);
        }
    }

    /// A tiny scale over the number of bins may be less than a float can hold. It then goes in two steps.
    void scale(Values& bins) {
        const bool isTiny =
            !isDouble(pass_.type) && std::abs(pass_.scale) < std::numeric_limits<float>::min();
        const double secondStep = isTiny ? 0x1p-60 : 1;
        for (fft::Complex& bin : bins) {
            bin = bin * frame_.constant(pass_.scale / secondStep).re;
            bin = secondStep == 1 ? bin : settled(bin) * frame_.constant(secondStep).re;
        }
    }

    Channels zeros() {
        Channels channels(pass_.outputs(), Values(middle_.butterfly.bins(), frame_.constant(0)));
        return channels;
    }

    PerBin<Accumulator> accumulators() {
        const auto kind = pass_.compensatesSum() ? Accumulator::Kind::Compensated : Accumulator::Kind::Plain;
        return perBin<Accumulator>(pass_.outputs(), middle_.butterfly.bins(),
                                   [&] { return Accumulator(builder_, frame_.scalar(), kind); });
    }

    /// `channel` is the one that the site is in.
    Values load(const Site& site, int channel = 0) {
        const Stage& stage = site.stage();
        const int count = stage.has(Step::Forward) ? stage.butterfly.radix : stage.butterfly.bins();
        if (&stage != &pass_.stages.front()) {
            return tile_.load(site, channel);
        }
        totals_.provide(site, round_);
        return ArrayAccess(frame_, pass_.source).load(site, count);
    }

    void store(const Site& site, const Values& values, int channel = 0) {
        &site.stage() == &pass_.stages.back() ? ArrayAccess(frame_, pass_.sink).store(site, values)
                                              : tile_.store(site, channel, values);
    }

    Values forward(const Site& site, const Values& samples) {
        return twiddled(site, site.stage().butterfly.forward(samples), Step::Forward);
    }

    Values inverse(const Site& site, const Values& bins) {
        return site.stage().butterfly.inverse(twiddled(site, bins, Step::Inverse));
    }

    Values twiddled(const Site& site, Values bins, Step direction) {
        const Stage& stage = site.stage();
        if (const std::int64_t stride = pass_.digits[stage.digit].weight; stride > 1) {
            const Values twiddles =
                frame_.twiddles.twiddles(frame_.draft.table(), stage.butterfly, stride, site.twiddleOffset());
            for (std::size_t k = 0; k < bins.size(); ++k) {
                bins[k] = bins[k] * (direction == Step::Inverse ? conj(twiddles[k]) : twiddles[k]);
            }
        }
        return bins;
    }

    const Pass& pass_;
    const Stage& middle_;
    Frame& frame_;
    ir::Builder& builder_;
    SharedTile tile_;
    Totals totals_;
    Items items_;
    ir::Value group_;
    ir::Value thread_;
    ir::Value turn_;
    ir::Value round_;
};

} // namespace

void lowerPass(Frame& frame, ir::Value group, Items items) {
    Lowering(frame, group, items).run();
}

} // namespace gpuconv::fusion
