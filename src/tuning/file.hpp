#pragma once

#include "fusion/plan/schedule.hpp"

#include <filesystem>
#include <map>
#include <string>

/// The tuning file: the line "gpuconv tuning 1", and then "device | problem | schedule" on each line. A later
/// line overrides an earlier one. Lines are only ever appended, so processes can share a file without locks.
namespace gpuconv::tuning {

struct Key {
    std::string device;
    std::string problem;

    auto operator<=>(const Key&) const = default;
};

using Entries = std::map<Key, fusion::Schedule>;

/// A file that is missing or empty has none, and a line that a failed write left unfinished is passed over.
/// Throws `FileFailed` for any other damage.
Entries readEntries(const std::filesystem::path& file);

/// Makes the file and its folder if need be. Throws `FileFailed`, also if the file is one that `readEntries`
/// refuses.
void addEntries(const std::filesystem::path& file, const Entries& entries);

} // namespace gpuconv::tuning
