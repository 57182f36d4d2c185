#include "fusion/planner/relaying.hpp"

#include "fusion/plan/occupancy.hpp"
#include "fusion/plan/relay.hpp"
#include "fusion/planner/constants.hpp"

#include <cmath>

namespace gpuconv::fusion {
namespace {

using namespace cost;

Demand withTicket(Demand demand, const RelayDemand& relay, const Target& target) {
    demand.waiting += perTicket;
    demand.issue += ticketInstructions * relay.threads / target.speed.lanes / schedulers;
    return demand;
}

/// One pass after the other.
double cyclesOfOneLot(const RelayDemand& relay, const Target& target) {
    double cycles = -perHandover;
    for (const Demand& pass : relay.passes) {
        cycles += runningCycles(withTicket(pass, relay, target), relay.residentGroups, target) + perHandover;
    }
    return withLaunch(cycles);
}

/// What must stay in the cache. A value waits for the rest of its lot, and then for the lead.
double workingSetOf(const RelayDemand& relay, double groups, std::int64_t lead, const Target& target) {
    const double waiting = std::min(1 / relay.lots + static_cast<double>(lead) / groups, 1.0);
    const Demand& first = relay.passes.front();
    const double source = first.groups * first.sourceBytes;
    const double perStreamed = target.features.cacheAdvice ? perByteWithAdvice : perByteWithoutAdvice;
    double bytes = relay.sharesSource ? source : 0;
    for (const Demand& pass : relay.passes) {
        const double spectrum = pass.groups * pass.spectrumBytes;
        const double written = pass.groups * pass.sinkBytes;
        bytes += keepsSpectrum(spectrum, target) ? spectrum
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

double estimateCycles(const RelayDemand& relay, std::int64_t lead, const Target& target) {
    if (lead == 0 || relay.lots == 1) {
        return cyclesOfOneLot(relay, target);
    }
    double groups = 0;
    for (const Demand& pass : relay.passes) {
        groups += pass.groups;
    }
    const double misses = missesOf(workingSetOf(relay, groups, lead, target), target);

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

        const double spectrumReads = keepsSpectrum(pass.groups * pass.spectrumBytes, target)
                                         ? std::lerp(1.0, pass.spectrumReaders, misses)
                                         : pass.spectrumReaders;
        const double spectrum = pass.spectrum(target) * spectrumReads;
        cached += share * (pass.reading + pass.writing + spectrum);
        uncached +=
            share * (pass.reading * (&pass == &relay.passes.front() && !relay.sharesSource ? 1 : misses) +
                     pass.writing * (&pass == &relay.passes.back() ? 1 : misses) + spectrum);
    }
    mean = withTicket(mean, relay, target);
    const double memory = std::max(uncached, cachedPart(target) * cached);

    const double atOnce = target.speed.units * relay.residentGroups;
    const double stalls = 1 + stallWithNoLead * std::exp(-stallDecay * static_cast<double>(lead) / atOnce);
    const auto passes = static_cast<double>(relay.passes.size());
    const double ramp =
        (passes - 1) * (groups / relay.lots + static_cast<double>(lead)) / atOnce * perTicket / 2;
    const double steady = std::hypot(groups / target.speed.units * mean.pace(memory, relay.residentGroups),
                                     groups * cyclesBetweenTickets);
    return withLaunch(ramp + (passes - 1) * perHandover +
                      mean.slowdown * (steady * stalls + passes * tailGroups * mean.alone(memory)));
}

} // namespace gpuconv::fusion
