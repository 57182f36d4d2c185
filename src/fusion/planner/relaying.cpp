#include "fusion/planner/relaying.hpp"

#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/relay.hpp"

#include <cmath>

namespace gpuconv::fusion {
namespace {

/// Adds a work-group's cost of drawing a ticket and waiting for its counters.
Demand withTicket(Demand demand, const RelayDemand& relay, const CostModel& model) {
    demand.waiting += model.costs.perTicket;
    demand.issue += model.costs.ticketInstructions * relay.threads / model.target.speed.lanes / schedulers;
    return demand;
}

/// The time of a relay whose data is all one lot, so that its passes run one after the other.
double cyclesOfOneLot(const RelayDemand& relay, const CostModel& model) {
    double cycles = -model.costs.perHandover;
    for (const Demand& pass : relay.passes) {
        cycles += runningCycles(withTicket(pass, relay, model), relay.residentGroups, model) +
                  model.costs.perHandover;
    }
    return withLaunch(cycles, model);
}

/// Whether the spectrum of one filter stays in the cache, while the items that share it follow each other.
bool keepsEachFilter(const Demand& pass, const Target& target) {
    const double bytes = pass.groups * pass.spectrumBytes;
    return keepsSpectrum(takesItemsTogether(bytes, target) ? bytes / pass.filters : bytes, target);
}

/// The bytes that must stay in the last-level cache while a relay of `groups` work-groups runs. Between two
/// passes, a value waits there for the rest of its lot, and then for the lead.
double workingSetOf(const RelayDemand& relay, double groups, std::int64_t lead, const CostModel& model) {
    const double waiting = std::min(1 / relay.lots + static_cast<double>(lead) / groups, 1.0);
    const Demand& first = relay.passes.front();
    const double source = first.groups * first.sourceBytes;
    const double perStreamed =
        model.target.features.cacheAdvice ? model.costs.perByteWithAdvice : model.costs.perByteWithoutAdvice;
    double bytes = relay.sharesSource ? source : 0;
    for (const Demand& pass : relay.passes) {
        const double spectrum = pass.groups * pass.spectrumBytes;
        const double written = pass.groups * pass.sinkBytes;
        bytes += keepsSpectrum(spectrum, model.target)
                     ? spectrum
                     : perStreamed * waiting * spectrum * pass.spectrumReaders;
        bytes += waiting * (&pass != &relay.passes.back() ? written : perStreamed * (source + written));
    }
    return bytes;
}

} // namespace

std::vector<std::int64_t> leadCandidates(const RelayDemand& relay, const Target& target) {
    if (relay.lots == 1) {
        return {0};
    }
    const std::int64_t atOnce = std::int64_t{target.speed.units} * relay.residentGroups;
    return {0, ceilDivide(atOnce, 4), ceilDivide(atOnce, 2), atOnce, atOnce * 3 / 2};
}

double estimateCycles(const RelayDemand& relay, std::int64_t lead, const CostModel& model) {
    if (lead == 0 || relay.lots == 1) {
        return cyclesOfOneLot(relay, model);
    }
    double groups = 0;
    for (const Demand& pass : relay.passes) {
        groups += pass.groups;
    }
    const double misses = missesOf(workingSetOf(relay, groups, lead, model), model);

    // The passes run side by side, so they count as one with their mean demand.
    Demand mean{.slowdown = 0};
    double cached = 0;
    double uncached = 0;
    for (const Demand& pass : relay.passes) {
        const double share = pass.groups / groups;
        mean.slowdown += share * pass.slowdown;
        mean.issue += share * pass.issue;
        mean.access += share * pass.access;
        mean.waiting += share * pass.waiting;

        const double spectrumReads = keepsEachFilter(pass, model.target)
                                         ? std::lerp(1.0, pass.spectrumReaders, misses)
                                         : pass.spectrumReaders;
        const double spectrum = pass.spectrum(model) * spectrumReads;
        cached += share * (pass.reading + pass.writing + spectrum);
        uncached +=
            share * (pass.reading * (&pass == &relay.passes.front() && !relay.sharesSource ? 1 : misses) +
                     pass.writing * (&pass == &relay.passes.back() ? 1 : misses) + spectrum);
    }
    mean = withTicket(mean, relay, model);
    const double memory = std::max(uncached, cachedPart(model) * cached);

    const double atOnce = model.target.speed.units * relay.residentGroups;
    const double stalls = 1 + model.costs.stallWithNoLead *
                                  std::exp(-model.costs.stallDecay * static_cast<double>(lead) / atOnce);
    const auto passes = static_cast<double>(relay.passes.size());
    const double ramp =
        (passes - 1) * (groups / relay.lots + static_cast<double>(lead)) / atOnce * model.costs.perTicket / 2;
    const double steady =
        std::hypot(groups / model.target.speed.units * mean.pace(memory, relay.residentGroups, model),
                   groups * model.costs.cyclesBetweenTickets);
    return withLaunch(ramp + (passes - 1) * model.costs.perHandover +
                          mean.slowdown *
                              (steady * stalls + passes * model.costs.tailGroups * mean.alone(memory, model)),
                      model);
}

} // namespace gpuconv::fusion
