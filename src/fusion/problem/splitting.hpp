#pragma once

#include "fusion/problem/problem.hpp"
#include "fusion/problem/temporaries.hpp"

/// What one plan cannot do is a sequence of problems, with dense arrays between them in the workspace.
namespace gpuconv::fusion {

using Problems = std::vector<Problem>;

/// Turns an offset in a whole array into one in the current slice of it. Its items lie `stride` apart.
Formula offsetInSlice(const Formula& offset, std::int64_t items, std::int64_t stride);

/// A function on every element of a shape. It has no input and no output of its own.
Problem pointwiseProblem(const Shape& shape, Type type, Function function);

/// A transform takes all its smooth axes at once, and each other one as a convolution with a chirp
/// (Bluestein).
void addTransform(Problems& problems, const Problem& transform, int largestPrime, Temporaries& temporaries);

/// The product on the whole grid, its transform, `onSpectrum`, and the inverse. Those with a kernel take that
/// of the problem, and the first of them needs the most lags.
void addUnfusedSpectralMap(Problems& problems, const Problem& problem, int largestPrime,
                           Temporaries& temporaries);

/// Gives the last stage's output function a stage of its own, if it reads other channels.
void separateStore(Problems& problems, Temporaries& temporaries);

} // namespace gpuconv::fusion
