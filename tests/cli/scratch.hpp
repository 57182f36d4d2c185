#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::cli::test {

struct Outcome {
    bool succeeded = false;
    std::string out;
    std::string err;
};

/// An empty folder that is the current one while this object lives.
class Scratch {
public:
    Scratch();

    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

private:
    std::filesystem::path before_;
    std::filesystem::path folder_;
};

void save(const std::filesystem::path& path, std::string_view contents);
std::string load(const std::filesystem::path& path);

/// The sorted names in the current folder.
std::vector<std::string> listFiles();

/// Runs the built command through the shell. `prefix` goes before it, to set variables or limits.
Outcome run(std::string_view arguments, std::string_view prefix = "");

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

} // namespace gpuconv::cli::test
