#pragma once

#include <filesystem>

namespace gpuconv::cli {

/// Refuses a path where no regular file can be put, so that a command can fail before it does the work.
void requireReplaceable(const std::filesystem::path& target);

/// A temporary file that takes the place of `target` in one step, or else is removed and leaves it untouched.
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
};

} // namespace gpuconv::cli
