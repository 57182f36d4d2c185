#pragma once

#include "fusion/codegen/memory/array_access.hpp"

/// The steps of a stage that touch the kernel's spectrum.
namespace gpuconv::fusion {

/// The bins of a butterfly in each channel that a thread holds.
using Channels = std::vector<Values>;

/// Adds the products of the input channels with their entries to the output channels. This one step serves
/// plain kernels, banks and all forms of matrix.
Channels multiplyAdd(PassContext& context, const ThreadCoord& coord, const Channels& inputs,
                     Channels outputs);

/// The same through `onSpectrum`, for a thread that holds all channels.
Channels mapBins(PassContext& context, const ThreadCoord& coord, const Channels& inputs);

void keep(PassContext& context, const ThreadCoord& coord, const Values& bins);
Values recall(PassContext& context, const ThreadCoord& coord);

} // namespace gpuconv::fusion
