#pragma once

#include "execution/recipe.hpp"
#include "runtime/plan_cache.hpp"

namespace gpuconv {

/// Adds a spec's settings to a key, apart from its operations.
void addSettings(runtime::CacheKey& key, const Recipe& recipe);

/// Adds what a spec's operations do. They are C++ functions, so only their traced formulas can be compared.
void addOperations(runtime::CacheKey& key, const CheckedSpec& spec);

} // namespace gpuconv
