#pragma once

#include "fusion/plan/pass.hpp"
#include "support/target.hpp"

/// Estimates how a pass uses a unit's registers, shared memory and caches, and makes the choices that follow
/// from that. None of this affects a result beyond its rounding.
namespace gpuconv::fusion {

/// A unit issues instructions for this many warps in a cycle, each from its own part of the registers.
inline constexpr int schedulers = 4;

/// The most work-groups that one unit runs at once, however small they are.
inline constexpr int mostResidentGroups = 32;

/// The target with NVIDIA's register figures in place of its own, except that a lowered limit on registers
/// stays. Tuning files hold schedules that were measured under that assumption. They may spill, but they run.
Target withDefaultRegisters(Target target);

/// The most bins of a butterfly that are worth holding in a thread's registers. At least 2.
int mostBins(Type type, const Target& target);

/// The most values that a plain tile may hold, and the most that a split one may.
std::int64_t tileCapacity(Type type, const Target& target);
std::int64_t splitTileCapacity(Type type, const Target& target);

/// The most values that one pass can transform together, in a plain tile, in a split one, or in one
/// butterfly.
std::int64_t largestTile(Type type, const Target& target);

/// How many values one work-group can hold in a unit's registers, while leaving room for everything else.
std::int64_t registerCapacity(Type type, const Target& target);

/// How many registers a thread lacks for the channels that it mixes and for what it holds across a loop. What
/// the butterflies alone would spill is not counted.
int spilledRegisters(const Pass& pass, const Target& target);

/// The work-groups of a pass that fit on one unit together. 0 if the butterflies of one alone would spill
/// registers.
int residentGroups(const Pass& pass, const Target& target);

/// The same if the compiler is made to do with fewer registers than it would like; or 0 if it cannot be.
int squeezedResidentGroups(const Pass& pass, const Target& target);

/// How many registers it then lacks, with the pass's own number of resident work-groups.
int squeezedRegisters(const Pass& pass, const Target& target);

/// The same for work-groups whose threads each take `registers` of the target's.
int residentGroups(int threads, std::int64_t registers, std::int64_t sharedBytes, const Target& target);

/// How many cells a tile may be padded to without crowding out a resident work-group.
std::int64_t sharedCellsFor(const Pass& pass, const Target& target);

/// The bytes of first-level cache that a unit has left beside the shared memory of its resident work-groups.
std::int64_t cacheBytesLeft(const Pass& pass, const Target& target);

/// Whether the loop over the terms of a sum should be unrolled.
bool unrollsLoop(const Pass& pass);

/// Whether the loop over a stage's rounds should be unrolled.
bool isUnrolled(const Pass& pass, const Stage& stage);

/// Whether to read a formula's values from a table of length `entries`, rather than compute them. `size` is
/// as `Function::size` gives it.
bool isWorthTabulating(int size, std::int64_t entries);

/// How many work-groups ahead a pass should prefetch its source; 0 for not at all.
std::int64_t prefetchDistance(const Pass& pass, const Target& target);

/// Whether a stored spectrum is too large to stay in the cache, so that the items which read the same part of
/// it should run together.
bool takesItemsTogether(double spectrumBytes, const Target& target);

/// Reorders the work-groups of the pass that multiplies in that way, if its spectrum is so large.
void orderGroups(Pass& convolve, std::int64_t spectrumBytes, const Target& target);

/// Whether a relay should keep a spectrum of this size in the last-level cache. If not, each lot reads it
/// from device memory.
bool keepsSpectrum(double bytes, const Target& target);

/// The longest butterfly of a prime length that a thread can take. With `maySpill`, it may keep some of its
/// values in local memory. Butterflies of other lengths have at most `mostBins`.
int longestPrimeButterfly(Type type, const Target& target, bool maySpill);

/// The shared memory that a pass may take for other uses than its tile, with as many work-groups resident.
std::int64_t spareSharedBytes(const Pass& pass, const Target& target);

} // namespace gpuconv::fusion
