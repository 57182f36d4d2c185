#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace gpuconv::cli {

/// Ends the command. The message is the one line that the user sees.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
    throw std::runtime_error(fmt::format(format, std::forward<Args>(args)...));
}

} // namespace gpuconv::cli
