#pragma once

#include "fusion/pass.hpp"
#include "support/target.hpp"

/// The cost model. Its constants are a least-squares fit to the times of a few thousand launches on an H100.
namespace gpuconv::fusion {

/// Instructions for each value in a stage of this radix, or in a transform of this length: enough to rank
/// them.
double roughCost(const fft::Butterfly& butterfly);
double roughCost(std::int64_t length);

/// The cycles that a launch takes.
double estimateCycles(const Pass& pass, const Target& target);

/// No launch that moves this much is faster.
double leastCycles(double bytes, const Target& target);

} // namespace gpuconv::fusion
