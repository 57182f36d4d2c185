#pragma once

#include "support/removal_on_signal.hpp"

#include <filesystem>

namespace gpuconv::cli {

/// Refuses a path where no regular file may be put, so that a command can fail before it does the work.
void requireReplaceable(const std::filesystem::path& target);

/// A temporary file that takes the place of `target` in one step, or else is removed and leaves it untouched,
/// also when a signal ends the process. It is never readable by anyone who cannot read the target.
/// There is one at a time.
class Replacement {
public:
    explicit Replacement(const std::filesystem::path& target);

    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;
    ~Replacement();

    const std::filesystem::path& path() const { return temporary_; }

    void commit();

private:
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    RemovalOnSignal removal_;
    int descriptor_ = -1;
};

} // namespace gpuconv::cli
