#pragma once

#include "fusion/problem/problem.hpp"
#include "support/target.hpp"

/// The methods and transform lengths that the planner weighs, the likeliest first.
namespace gpuconv::fusion {

/// The one that the problem asks for, or else those that may be fastest.
std::vector<Method> methodCandidates(const Problem& problem);

/// A fixed grid with a larger prime factor cannot be transformed as it is.
int largestPrimeRadix(Type type, const Target& target);

/// One for each axis of the problem.
using Lengths = std::vector<std::int64_t>;

/// None, if the problem does not ask for overlap-save and would not be cut into segments.
std::vector<Lengths> lengthCandidates(Method method, const Problem& problem, const Target& target);

} // namespace gpuconv::fusion
