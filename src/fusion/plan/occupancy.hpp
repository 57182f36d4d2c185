#pragma once

#include "fusion/plan/pass.hpp"
#include "support/target.hpp"

/// How a pass shares a unit's registers, shared memory and caches. Nothing under `speed/` affects a result
/// beyond its rounding.
namespace gpuconv::fusion {

/// A unit issues instructions for this many warps in a cycle, each from its own part of the registers.
inline constexpr int schedulers = 4;

inline constexpr int mostResidentGroups = 32;

/// The target as if it had NVIDIA's registers, unless its limit was lowered. Tuning files hold schedules that
/// were measured under that assumption. They may spill, but they run.
Target withDefaultRegisters(Target target);

/// The most bins of a butterfly that are worth holding in a thread's registers. At least 2.
int mostBins(Type type, const Target& target);

/// The most values that a tile may hold.
std::int64_t tileCapacity(Type type, const Target& target);
std::int64_t splitTileCapacity(Type type, const Target& target);

/// The most that one pass can transform together, in either kind of tile or in one butterfly.
std::int64_t largestTile(Type type, const Target& target);

/// The values that a unit's registers can hold beside all else.
std::int64_t registerCapacity(Type type, const Target& target);

/// The registers that a thread lacks for its channels and for what it holds across a loop.
int spilledRegisters(const Pass& pass, const Target& target);

/// The work-groups of a pass that fit on one unit together. 0 if the butterflies of one alone would spill
/// registers.
int residentGroups(const Pass& pass, const Target& target);

/// The cells that a tile may be padded to without crowding out a resident work-group.
std::int64_t sharedCellsFor(const Pass& pass, const Target& target);

/// The first-level cache that the resident work-groups' shared memory leaves.
std::int64_t cacheBytesLeft(const Pass& pass, const Target& target);

/// Whether the terms of a sum, or a stage's rounds, are written out, rather than looped over.
bool unrollsLoop(const Pass& pass);
bool isUnrolled(const Pass& pass, const Stage& stage);

/// Whether a formula of this size is read from a table with so many entries, rather than computed.
bool isWorthTabulating(int size, std::int64_t entries);

/// How many work-groups ahead a pass should prefetch its source; 0 for not at all.
std::int64_t prefetchDistance(const Pass& pass, const Target& target);

/// Lets work-groups that read the same part of a large spectrum run together.
void orderGroups(Pass& convolve, std::int64_t spectrumBytes);

/// Whether a relay should keep a spectrum of this size in the last-level cache. If not, each lot reads it
/// from device memory.
bool keepsSpectrum(double bytes, const Target& target);

} // namespace gpuconv::fusion
