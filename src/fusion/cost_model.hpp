#pragma once

#include "fusion/pass.hpp"
#include "support/target.hpp"

/// Every guess about speed. None affects a result beyond rounding.
namespace gpuconv::fusion {

/// The most bins of a butterfly that are worth holding in a thread's registers. At least 2.
int mostBins(Type type, const Target& target);

/// The most values that a tile may hold.
std::int64_t tileCapacity(Type type, const Target& target);

/// Instructions for each value in a stage of this radix: enough to rank factorings and lengths.
double roughCost(const fft::Butterfly& butterfly);
double roughCost(std::int64_t length);

/// The work-groups of a pass that fit on one unit together. 0 if one alone would spill registers.
int residentGroups(const Pass& pass, const Target& target);

/// The cells that a tile may be padded to without crowding out a resident work-group.
std::int64_t sharedCellsFor(const Pass& pass, const Target& target);

/// Lets work-groups that read the same part of a large spectrum run together.
void orderGroups(Pass& convolve, std::int64_t spectrumBytes);

/// The cycles that a launch takes.
double estimateCycles(const Pass& pass, const Target& target);

/// No launch that moves this much is faster.
double leastCycles(double bytes, const Target& target);

} // namespace gpuconv::fusion
