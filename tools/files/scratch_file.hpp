#pragma once

#include "files/values.hpp"

#include <filesystem>
#include <fstream>

namespace gpuconv::cli {

/// Room on disk for numbers of one precision. The file loses its name at once where the system allows that,
/// so nothing is left of it however the process ends.
class ScratchFile {
public:
    /// The file lies beside `neighbour`, as the folder for temporary files is often in memory. No
    /// `Replacement` may exist during this call.
    ScratchFile(const std::filesystem::path& neighbour, Precision precision);

    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile();

    /// Stores `count` of `values`, from `first` on, as the file's numbers from `place` on.
    void write(std::int64_t place, const Values& values, std::int64_t first, std::int64_t count);

    Values read(std::int64_t place, std::int64_t count);

private:
    std::filesystem::path path_;
    Precision precision_;
    std::fstream stream_;
};

} // namespace gpuconv::cli
