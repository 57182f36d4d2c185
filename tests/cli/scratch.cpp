#include "cli/scratch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace gpuconv::cli::test {

namespace fs = std::filesystem;

Scratch::Scratch()
    : before_(fs::current_path()),
      folder_(fs::temp_directory_path() / fmt::format("gpuconv-test-{:08x}", std::random_device()())) {
    fs::create_directory(folder_);
    fs::current_path(folder_);
}

Scratch::~Scratch() {
    std::error_code ignored;
    fs::current_path(before_, ignored);
    fs::remove_all(folder_, ignored);
}

void save(const fs::path& path, std::string_view contents) {
    std::ofstream(path, std::ios::binary) << contents;
}

std::string load(const fs::path& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

std::vector<std::string> listFiles() {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(".")) {
        names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    return names;
}

Outcome run(std::string_view arguments, std::string_view prefix) {
    const std::string line =
        fmt::format(R"({} "{}" {} >stdout 2>stderr)", prefix, GPUCONV_COMMAND, arguments);
    // NOLINTNEXTLINE(bugprone-command-processor): the tests run the command as a shell would
    const bool succeeded = std::system(line.c_str()) == 0;

    Outcome outcome{succeeded, load("stdout"), load("stderr")};
    fs::remove("stdout");
    fs::remove("stderr");
    return outcome;
}

} // namespace gpuconv::cli::test
