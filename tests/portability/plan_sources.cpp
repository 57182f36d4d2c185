// Writes the source of each of the benchmark's plans for a named target, for that vendor's compiler to read.
#include "rows.hpp"

#include <gpuconv/error.hpp>
#include <gpuconv/plan_info.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace {

void writeSource(const gpuconv::bench::Row& row, const char* target, const std::filesystem::path& folder) {
    try {
        const std::string source = gpuconv::planFor(target, row.spec()).source();
        std::ofstream file(folder / fmt::format("row-{:02}", row.id));
        file.exceptions(std::ios::failbit | std::ios::badbit);
        file << source << std::flush;
    } catch (const gpuconv::Error& error) {
        if (error.code() != gpuconv::ErrorCode::Unsupported || !row.isDouble()) {
            throw;
        }
        fmt::print("{}: skipped {}, since the target has no fp64\n", target, row.name());
    }
}

} // namespace

int main(int count, char** arguments) try {
    if (count != 3) {
        std::fputs("usage: gpuconv-plan-sources TARGET FOLDER\n", stderr);
        return 2;
    }
    std::filesystem::create_directories(arguments[2]);
    for (const gpuconv::bench::Row& row : gpuconv::bench::rows()) {
        writeSource(row, arguments[1], arguments[2]);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "gpuconv-plan-sources: %s\n", error.what());
    return 1;
}
