#pragma once

#include "distributed/network.hpp"
#include "spec/checked_spec.hpp"
#include "spec/spec_state.hpp"

#include <gpuconv/distribution.hpp>

#include <variant>

namespace gpuconv::distributed {

using AnySpec = std::variant<ConvolutionSpec, FftSpec>;

/// An interval for each rank.
using Slabs = std::vector<Interval>;

/// One rank's view of a spec that all ranks agree on.
///
/// The problem has the whole geometry, but the strides of this rank's slabs. The functions at its load and
/// its store count from the start of those.
struct Decomposition {
    /// Collective. If it throws, it does so on all ranks.
    static Decomposition agreed(Network& network, const AnySpec& spec, const DistributionOptions& options);

    const fusion::Problem& problem() const { return spec.job.problem; }
    int ranks() const { return static_cast<int>(input.size()); }

    const Slabs& slabsOf(fusion::Array array) const {
        return array.line == &fusion::Axis::input    ? input
               : array.line == &fusion::Axis::filter ? filter
                                                     : output;
    }
    Interval own(fusion::Array array) const { return slabsOf(array)[rank]; }

    CheckedSpec spec;
    int rank = 0;
    int cut = 0; ///< The place of the first convolved axis in the problem.
    Slabs input;
    Slabs filter;
    Slabs output;
    std::optional<int> pieces;
};

const Settings& settingsOf(const AnySpec& spec);

} // namespace gpuconv::distributed
