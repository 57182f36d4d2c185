#pragma once

#include "compiled_plan.hpp"
#include "view_checks.hpp"

/// The calls of a plan whose arrays fit on its device. Those in host memory are copied there and back.
namespace gpuconv {

void prepareStaged(const CompiledPlan& plan, backend::Queue& queue, const ConstView& taps,
                   const ArrayLayout& layout);
void applyStaged(const CompiledPlan& plan, backend::Queue& queue, const CheckedCall& call);

} // namespace gpuconv
