#pragma once

#include "fusion/codegen/pass_context.hpp"

namespace gpuconv::fusion {

/// How the items that a call leaves out are skipped.
enum class Items {
    Launched, ///< No work-group has any.
    Tested,
};

/// Appends what one work-group of a pass does.
void lowerPass(PassContext& context, ir::Value group, Items items);

} // namespace gpuconv::fusion
