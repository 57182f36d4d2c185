#pragma once

#include <filesystem>

namespace gpuconv::cli {

/// While this object lives, a signal that ends the process, such as that of Ctrl-C, removes a file first. The
/// process still ends by that signal, and one that was being ignored stays ignored. There is one at a time.
class RemovalOnSignal {
public:
    explicit RemovalOnSignal(const std::filesystem::path& path);

    RemovalOnSignal(const RemovalOnSignal&) = delete;
    RemovalOnSignal& operator=(const RemovalOnSignal&) = delete;
    ~RemovalOnSignal();
};

} // namespace gpuconv::cli
