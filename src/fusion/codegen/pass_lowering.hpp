#pragma once

#include "fusion/codegen/frame.hpp"

namespace gpuconv::fusion {

/// How the items that a call leaves out are skipped.
enum class Items {
    Launched, ///< No work-group has any.
    Tested,
};

/// Appends what one work-group of a pass does.
void lowerPass(Frame& frame, ir::Value group, Items items);

} // namespace gpuconv::fusion
