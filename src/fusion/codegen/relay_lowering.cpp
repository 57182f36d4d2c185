#include "fusion/codegen/relay_lowering.hpp"

#include "fusion/codegen/pass_lowering.hpp"
#include "fusion/codegen/planned_group.hpp"
#include "fusion/plan/relay.hpp"

#include <fmt/format.h>

namespace gpuconv::fusion {
namespace {

GroupCount groupCountOf(const Relay& relay) {
    std::vector<GroupCount::Digit> digits;
    digits.reserve(relay.lotDigits.size());
    for (const Extent& extent : relay.lotDigits) {
        digits.push_back({extent, 1, extent.bound});
    }
    GroupCount groups(std::move(digits));
    groups.perIndex = relay.groupsPerLot();
    groups.extra = relay.rampGroups();
    return groups;
}

/// Builds a relay's kernel. Each work-group draws a ticket, which tells it its pass, its lot and its place in
/// that lot.
///
/// Counter 0 gives out the tickets. Between each two passes, each lot has a counter of its own. That first
/// counts the work-groups of the earlier pass that have written the lot, and then those of the later pass
/// that have finished waiting for it. Every counter wraps to 0 at its last count, ready for the next launch.
class RelayLowering {
public:
    RelayLowering(std::span<const Pass> passes, std::string name)
        : passes_(passes), relay_(*passes.front().mapping.relay),
          kernel_(passes, std::move(name), relay_.groups()), builder_(kernel_.builder),
          counters_(kernel_.counters(relay_.counters())), groups_(groupCountOf(relay_)),
          lots_(launchedCount(kernel_, groups_)) {}

    Launch run(fft::TwiddleTable& twiddles) && {
        const ir::Value ticket = drawTicket();
        const ir::Value step = ticket / relay_.groupsPerStep();
        const ir::Value place = ticket % relay_.groupsPerStep();

        std::int64_t first = 0;
        for (int p = 0; p < std::ssize(passes_); ++p) {
            builder_.comment(fmt::format("Pass {} of {}", p + 1, passes_.size()));
            const ir::Value ownStep = step + -p * relay_.delay;
            const ir::Value isOwn = both(both(place >= first, place < first + relay_.perStep(p)),
                                         both(ownStep >= 0, ownStep < lots_ * relay_.stepsPerLot));
            builder_.when(isOwn, [&] {
                const ir::Value started = below(ownStep, relay_.lots * relay_.stepsPerLot);
                const ir::Value inLot = started % relay_.stepsPerLot * relay_.perStep(p) +
                                        below(place + -first, relay_.perStep(p));
                PassContext context(kernel_, passes_[p], twiddles);
                builder_.when(inLot < relay_.perLot[p],
                              [&] { lowerPassOfLot(context, p, started / relay_.stepsPerLot, inLot); });
            });
            first += relay_.perStep(p);
        }
        return std::move(kernel_).finish(groups_);
    }

private:
    /// Gives `value` as an integer, with the promise to the builder that it is from 0 to `bound` - 1.
    ir::Value below(ir::Value value, std::int64_t bound) {
        return builder_.within(value, {0, static_cast<double>(bound - 1)});
    }

    void inFirstThread(const std::function<void()>& body) { builder_.when(builder_.threadIndex() < 1, body); }

    /// Numbers the work-groups in the order that they start, which need not be that of their indices. Each
    /// then waits only for work-groups that have started, so there is no deadlock. The first thread gives the
    /// ticket to the others through the tile, as two reals, since one float may not hold it exactly.
    ir::Value drawTicket() {
        constexpr std::int64_t base = 1 << 16;
        const ir::Value zero = builder_.integer(0);
        const ir::Scalar scalar = scalarOf(passes_.front().type);
        inFirstThread([&] {
            const ir::Value all =
                below(lots_ * relay_.groupsPerLot() + relay_.rampGroups(), relay_.groups() + 1);
            const ir::Value ticket = builder_.count(counters_, zero, all);
            builder_.store(kernel_.tile, zero,
                           std::array{convert(ticket / base, scalar), convert(ticket % base, scalar)},
                           builder_.boolean(true));
        });
        builder_.barrier();
        const std::vector<ir::Value> parts = builder_.load(kernel_.tile, zero);
        return below(below(parts[0], ceilDivide(relay_.groups(), base)) * base + below(parts[1], base),
                     relay_.groups());
    }

    /// The index of a lot's counter between pass `p` and the next.
    ir::Value counterAfter(int p, ir::Value lot) const { return lot + (1 + p * relay_.lots); }

    void countAfter(int p, ir::Value lot) {
        builder_.count(counters_, counterAfter(p, lot),
                       builder_.integer(relay_.perLot[p] + relay_.perLot[p + 1]));
    }

    /// Emits the work of work-group `inLot` of a lot in pass `p`. It waits until the pass before has finished
    /// the lot, does its own work, and then reports that to the pass after.
    void lowerPassOfLot(PassContext& context, int p, ir::Value lot, ir::Value inLot) {
        if (p > 0) {
            inFirstThread([&] {
                builder_.await(counters_, counterAfter(p - 1, lot), builder_.integer(relay_.perLot[p - 1]));
                countAfter(p - 1, lot);
            });
        }
        builder_.barrier();
        const ir::Value planned = plannedGroup(kernel_, groups_, lot).number;
        lowerPass(context, below(planned * relay_.perLot[p] + inLot, context.pass.groups()),
                  groups_.hasItemDigit() ? Items::Launched : Items::Tested);
        if (p + 1 < std::ssize(passes_)) {
            builder_.barrier();
            inFirstThread([&] {
                builder_.publish();
                countAfter(p, lot);
            });
        }
    }

    std::span<const Pass> passes_;
    const Relay& relay_;
    KernelBuilder kernel_;
    ir::Builder& builder_;
    int counters_;
    GroupCount groups_;
    ir::Value lots_; ///< How many lots the launch takes.
};

} // namespace

Launch lowerRelay(std::span<const Pass> passes, std::string name, fft::TwiddleTable& twiddles) {
    return RelayLowering(passes, std::move(name)).run(twiddles);
}

} // namespace gpuconv::fusion
