#pragma once

#include "support/fail.hpp"

#include <string_view>

namespace gpuconv {

/// Returns `value` if it is a member of an enumeration that runs from 0 to `last`. For any other number that
/// was cast to it, throws `InvalidArgument`, and calls the enumeration `what`.
template <class Enum>
Enum checkedEnum(Enum value, Enum last, std::string_view what) {
    if (static_cast<int>(value) < 0 || value > last) {
        fail(ErrorCode::InvalidArgument, "{} is not a {}", static_cast<int>(value), what);
    }
    return value;
}

} // namespace gpuconv
