#pragma once

#include "files/array.hpp"

#include <filesystem>

namespace gpuconv::cli {

/// Reads numbers from UTF-8 text, a row a line, as rows by columns. Blanks, tabs, commas or semicolons stand
/// between them. What could be read in two ways is refused with its line.
Array readTable(const std::filesystem::path& path);

} // namespace gpuconv::cli
