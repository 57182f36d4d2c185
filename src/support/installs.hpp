#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

/// Folders that vendors' libraries are installed under, off the system's search path. Each is either a
/// prefix, with the libraries in `lib` or `bin`, or a folder of Python packages. None need exist.
namespace gpuconv {

/// Those given to `addSearchFolder`.
std::vector<std::filesystem::path> addedSearchFolders();

/// The active virtual environment and conda environment, and their folders of packages.
std::vector<std::filesystem::path> environmentFolders();

/// The entries of a folder whose names start with `start`, sorted. None if the folder cannot be read.
std::vector<std::filesystem::path> entriesStartingWith(const std::filesystem::path& folder,
                                                       std::string_view start);

bool isFile(const std::filesystem::path& file);

} // namespace gpuconv
