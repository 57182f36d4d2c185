#pragma once

#include "fusion/problem/problem.hpp"

#include <vector>

namespace gpuconv::fusion {

/// A convolved axis with steps, taken apart into ordinary convolutions on a coarser axis. Transforms then
/// neither take inserted zeros nor give dropped outputs.
///
/// Decimating by 3, for example, is to convolve each of the input's 3 *phases*, which have every third
/// sample, with its own third of the taps, and to add up the results. Upsampling is a bank with a filter for
/// each phase of the output. Dilation is a batch of phases that all take the same taps.
///
/// An axis with a period or with flipped entries has no phases, nor has one of a plain transform.
/// Its transforms take the zeros too.
struct Polyphase {
    Polyphase(const Problem& problem, const Axis& axis);

    /// How an array follows the coarse axis: coarse term c of phase 0 is term `shift + scale * c` of `line`.
    struct Map {
        Line line;
        std::int64_t scale = 1;
        std::int64_t shift = 0;
    };

    /// One further axis, which counts phases. The steps say how far each moves the three arrays along their
    /// lines. Where the output does not move, the results are added up.
    struct Phases {
        std::int64_t count = 1;
        std::int64_t inputStep = 0;
        std::int64_t filterStep = 0;
        std::int64_t outputStep = 0;
    };

    /// Whether both take the filter apart in the same way, and so can share its spectrum.
    bool splitsFilterLike(const Polyphase& other) const;

    Axis coarse; ///< It has no steps, and only its lags and the ranges of its lines have a meaning.
    Map input;
    Map filter;
    Map output;
    std::vector<Phases> phases; ///< In ascending order of `filterStep`.

private:
    void splitDilated(const Axis& axis, int sign);
    void splitResampled(const Axis& axis, int sign);
    void findCoarseLines();
};

/// The problem with the coarse axes of `Polyphase`, on which the lengths of transforms are chosen.
Problem coarsened(Problem problem);

} // namespace gpuconv::fusion
