#pragma once

#include "fusion/codegen/pass_context.hpp"

namespace gpuconv::fusion {

/// Appends to the context's kernel the code that work-group number `group` of a stencil runs.
void lowerStencil(PassContext& context, ir::Value group);

} // namespace gpuconv::fusion
