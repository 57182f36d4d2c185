#include "support/installs.hpp"

#include "support/fail.hpp"
#include "support/system.hpp"

#include <gpuconv/device.hpp>

#include <algorithm>
#include <mutex>

namespace gpuconv {

namespace fs = std::filesystem;

namespace {

struct AddedFolders {
    std::mutex mutex;
    std::vector<fs::path> folders;
};

AddedFolders& addedFolders() {
    static AddedFolders added;
    return added;
}

} // namespace

void addSearchFolder(std::string_view folder) {
    const fs::path path = folder;
    if (!path.is_absolute()) {
        fail(ErrorCode::InvalidArgument, "the search folder '{}' is not an absolute path", folder);
    }
    AddedFolders& added = addedFolders();
    const std::scoped_lock lock(added.mutex);
    if (std::ranges::find(added.folders, path) == added.folders.end()) {
        added.folders.push_back(path);
    }
}

std::vector<fs::path> addedSearchFolders() {
    AddedFolders& added = addedFolders();
    const std::scoped_lock lock(added.mutex);
    return added.folders;
}

std::vector<fs::path> environmentFolders() {
    std::vector<fs::path> folders;
    for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        const std::optional<std::string> value = environmentVariable(variable);
        if (!value) {
            continue;
        }
        const fs::path prefix = *value;
        folders.push_back(prefix);
        folders.push_back(prefix / "Lib" / "site-packages"); // On Windows.
        for (const fs::path& python : entriesStartingWith(prefix / "lib", "python3")) {
            folders.push_back(python / "site-packages");
        }
    }
    return folders;
}

std::vector<fs::path> entriesStartingWith(const fs::path& folder, std::string_view start) {
    const fs::path wanted = start;
    std::vector<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        if (entry->path().filename().native().starts_with(wanted.native())) {
            entries.push_back(entry->path());
        }
    }
    std::ranges::sort(entries);
    return entries;
}

bool isFile(const fs::path& file) {
    std::error_code ignored;
    return fs::is_regular_file(file, ignored);
}

} // namespace gpuconv
