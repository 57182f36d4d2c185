#pragma once

#include "fusion/plan/schedule.hpp"

#include <filesystem>
#include <map>
#include <string>

/// The tuning file: the line "gpuconv tuning 1", and then "device | problem | schedule" on each line. A later
/// line overrides an earlier one. Lines are only ever appended, so processes can share a file without locks.
namespace gpuconv::tuning {

/// The first two fields of a line, which say what its schedule was measured for.
struct Key {
    std::string device;
    std::string problem;

    auto operator<=>(const Key&) const = default;
};

using Entries = std::map<Key, fusion::Schedule>;

/// Reads all entries of a tuning file. A missing or empty file has none, and a line that a failed write left
/// unfinished is skipped. Throws `FileFailed` for any other damage, or if the file cannot be read.
Entries readEntries(const std::filesystem::path& file);

/// Appends the entries that the file does not already have, and creates the file and its folder if need be.
/// Throws `FileFailed` if it cannot write, or if `readEntries` refuses the file.
void addEntries(const std::filesystem::path& file, const Entries& entries);

} // namespace gpuconv::tuning
