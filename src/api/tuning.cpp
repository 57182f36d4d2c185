#include <gpuconv/tuning.hpp>

#include "support/fail.hpp"
#include "support/system.hpp"
#include "tuning/file.hpp"

namespace gpuconv {
namespace {

namespace fs = std::filesystem;

fs::path requiredFile() {
    if (const std::optional<fs::path> file = tuningFile()) {
        return *file;
    }
    fail(ErrorCode::InvalidState, "there is no tuning file; set GPUCONV_TUNING to the path of one");
}

int copyEntries(const fs::path& from, const fs::path& to) {
    const tuning::Entries entries = tuning::readEntries(from);
    tuning::addEntries(to, entries);
    return static_cast<int>(entries.size());
}

} // namespace

std::optional<fs::path> tuningFile() {
    if (const auto chosen = environmentVariable("GPUCONV_TUNING")) {
        return *chosen == "off" ? std::nullopt : std::optional<fs::path>(*chosen);
    }
    if (const auto folder = userDataFolder()) {
        return *folder / "gpuconv" / "tuning.txt";
    }
    return std::nullopt;
}

int exportTuning(const fs::path& to) {
    return copyEntries(requiredFile(), to);
}

int importTuning(const fs::path& from) {
    if (std::error_code error; !fs::exists(from, error)) {
        fail(ErrorCode::FileFailed, "there is no file {}", from.string());
    }
    return copyEntries(from, requiredFile());
}

} // namespace gpuconv
