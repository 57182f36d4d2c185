#pragma once

#include "support/fail.hpp"

#include <string_view>

namespace gpuconv {

/// Refuses a number that was cast to an enumeration whose last member is `last`.
template <class Enum>
Enum checkedEnum(Enum value, Enum last, std::string_view what) {
    if (static_cast<int>(value) < 0 || value > last) {
        fail(ErrorCode::InvalidArgument, "{} is not a {}", static_cast<int>(value), what);
    }
    return value;
}

} // namespace gpuconv
