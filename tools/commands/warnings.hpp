#pragma once

#include "commands/pairing.hpp"
#include "files/quantize.hpp"

#include <filesystem>

/// What the user may not have meant. Each prints nothing if all is well.
namespace gpuconv::cli {

void warnOfMissingSampleRate(const ArrayInfo& result, const ArrayInfo& stored);

/// With `--axes 0,1`, a 3 x 3 kernel fits a plain array of rows by columns by 3, but not as one might hope.
void warnOfAxesWithoutTaps(const Pairing& pairing);

void warnOfNonFinite(std::int64_t count, const std::filesystem::path& path);
void warnOfClipping(const Clipping& clipping, const ArrayInfo& output);

} // namespace gpuconv::cli
