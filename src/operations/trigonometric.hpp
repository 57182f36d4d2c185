#pragma once

#include "operations/tracer.hpp"

#include <gpuconv/fft.hpp>

/// Transforms into cosines and sines.
namespace gpuconv {

/// By the number of the axis.
using Bases = std::map<int, Basis>;

/// What a transform of this length and its inverse scale by together, if neither has a scale.
std::int64_t roundTripGain(Basis basis, std::int64_t length);

/// Lets operations see the frequencies of the cosines and the sines.
void setHarmonics(Tracer& tracer, const Bases& bases);

/// Gives the job a Fourier transform for each axis, which gathers its samples and scatters its results. The
/// first and the last of them run the job's own functions.
void splitIntoFourierParts(fusion::Job& job, const Bases& bases, bool isOrthonormal, const ArrayLayout& input,
                           const ArrayLayout& output);

} // namespace gpuconv
