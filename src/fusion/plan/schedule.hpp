#pragma once

#include "fft/butterfly.hpp"
#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

#include <gpuconv/convolution_spec.hpp>

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

/// One factor of the transform along an axis of the grid.
struct Factor {
    int axis = 0;
    fft::Butterfly butterfly;

    bool operator==(const Factor&) const = default;
};

/// What one work-group takes of a pass.
struct Tiling {
    std::int64_t lines = 1; ///< Independent transforms side by side, at most.

    // In the pass that multiplies.
    int inputs = 1; ///< Channels that a thread mixes in its registers. They divide those of the matrix.
    int outputs = 1;
    std::int64_t filters = 1; ///< Of a bank, one after the other, from one forward transform.

    /// Shared memory holds the real parts and then the imaginary ones, and the rest waits in registers.
    bool isSplit = false;

    bool operator==(const Tiling&) const = default;
};

/// What is free to choose about one forward pass and its inverse.
struct PassChoice {
    std::vector<Factor> factors;
    Tiling tiling;
    int threads = 1;
    int residentGroups = 1;

    bool operator==(const PassChoice&) const = default;
};

/// All the choices behind a plan. The passes' factors, one after the other, run through the convolved axes
/// from the outermost in, and through each axis from its most significant digit down.
struct Schedule {
    Method method = Method::Fft;
    std::vector<std::int64_t> lengths; ///< Of the transform along each axis of the problem; 1 for a batch.
    std::vector<PassChoice> passes;

    /// Set if the last two passes and their inverses run as a `Relay`. So many work-groups then start between
    /// the last that writes a lot and the first that reads it. With 0, all the data is one lot.
    std::optional<std::int64_t> relayLead;

    /// The last pass's factors as they count stored bins, fastest first. If it is empty, the plan chooses.
    std::vector<int> binOrder;

    /// The part of the problem's scale that the stored spectrum holds.
    double storedScale = 1;

    fft::Butterfly::Kind firstKind() const { return passes.front().factors.front().butterfly.kind; }

    bool operator==(const Schedule&) const = default;
};

/// Gives the schedule of a problem: the planner's, or one that was measured.
using Chooser = std::function<Schedule(const CanonicalProblem&, const Target&)>;

} // namespace gpuconv::fusion
