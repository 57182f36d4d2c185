#pragma once

#include <fmt/format.h>

#include <string_view>

namespace gpuconv::cli {

/// Prints a text to standard output, and ends its last line.
inline void printLines(std::string_view text) {
    fmt::print("{}{}", text, text.ends_with('\n') ? "" : "\n");
}

} // namespace gpuconv::cli
