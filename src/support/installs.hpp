#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

/// Finds folders off the system's search path that vendors' libraries may be installed under. Each is either
/// a prefix, with the libraries in `lib` or `bin`, or a folder of Python packages. The folders need not
/// exist.
namespace gpuconv {

/// The folders that the program has given to `addSearchFolder`, in the order of the calls.
std::vector<std::filesystem::path> addedSearchFolders();

/// The prefixes of the active Python virtual environment and conda environment, and their `site-packages`.
std::vector<std::filesystem::path> environmentFolders();

/// The entries of a folder whose names start with `start`, sorted. None if the folder cannot be read.
std::vector<std::filesystem::path> entriesStartingWith(const std::filesystem::path& folder,
                                                       std::string_view start);

/// Whether a path leads to a regular file. It is false if that cannot be found out.
bool isFile(const std::filesystem::path& file);

} // namespace gpuconv
