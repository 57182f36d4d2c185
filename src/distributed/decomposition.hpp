#pragma once

#include "distributed/network.hpp"
#include "spec/checked_spec.hpp"
#include "spec/spec_state.hpp"

#include <gpuconv/distribution.hpp>

#include <variant>

namespace gpuconv::distributed {

using AnySpec = std::variant<ConvolutionSpec, FftSpec>;

/// The slab of each rank, in the order of the ranks. A slab is a rank's interval of an array's indices along
/// the *cut*, the axis that is divided among the ranks. One index along the cut is a *row*.
using Slabs = std::vector<Interval>;

/// One rank's view of a spec that all ranks agree on, and of how its arrays are cut into slabs.
///
/// The problem has the shapes of the whole arrays, but the strides of this rank's slabs. In the functions at
/// its load and its store, coordinates count from the start of those slabs.
struct Decomposition {
    /// Checks that all ranks have the same spec, and gathers the sizes of their slabs. It is collective, and
    /// if it throws, it does so on all ranks.
    static Decomposition agreed(Network& network, const AnySpec& spec, const DistributionOptions& options);

    const fusion::Problem& problem() const { return spec.job.problem; }
    int ranks() const { return static_cast<int>(input.size()); }

    const Slabs& slabsOf(fusion::Array array) const {
        return array.line == &fusion::Axis::input    ? input
               : array.line == &fusion::Axis::filter ? filter
                                                     : output;
    }

    /// This rank's slab of an array.
    Interval own(fusion::Array array) const { return slabsOf(array)[rank]; }

    CheckedSpec spec;
    int rank = 0;
    int cut = 0; ///< The cut's position in the problem's axes. It is the first convolved axis.
    Slabs input;
    Slabs filter;
    Slabs output;
    std::optional<int> pieces; ///< How many pieces the caller wants in an all-to-all; see `Blocks`.
};

const Settings& settingsOf(const AnySpec& spec);

} // namespace gpuconv::distributed
