#include "runtime/disk_cache.hpp"

#include "support/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <vector>

namespace gpuconv::runtime {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view entryExtension = ".gpuconv";
constexpr std::size_t hashDigits = 16;

/// 64-bit FNV-1a, in hexadecimal.
std::string hashOf(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char byte : bytes) {
        hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    return fmt::format("{:016x}", hash);
}

std::string fileNameOf(std::string_view key) {
    return hashOf(key).append(entryExtension);
}

/// A random name for a file that is being written. It has the form of an entry's name, so a file left by a
/// writer that died is evicted like any other.
std::string temporaryFileName() {
    std::random_device random;
    return fmt::format("{:08x}{:08x}{}", random(), random(), entryExtension);
}

bool isEntryName(const fs::path& file) {
    const fs::path::string_type stem = file.stem().native();
    const auto isDigit = [](auto c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f'); };
    return file.extension() == entryExtension && stem.size() == hashDigits &&
           std::ranges::all_of(stem, isDigit);
}

/// The start of an entry's file. The hash of the value follows it, and then the value.
std::string headerOf(std::string_view key) {
    return fmt::format("gpuconv cache 1\n{}\n{}\n", key.size(), key);
}

std::optional<std::string> readFile(const fs::path& file, std::uint64_t maxBytes) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    if (error || bytes > maxBytes) {
        return std::nullopt;
    }

    std::string contents(bytes, '\0');
    if (!std::ifstream(file, std::ios::binary).read(contents.data(), std::ssize(contents))) {
        return std::nullopt;
    }
    return contents;
}

/// Replaces a file atomically: readers see the old contents or the new, never a part. A failure is ignored.
void replaceFile(const fs::path& file, const std::string& contents) {
    const fs::path temporary = file.parent_path() / temporaryFileName();
    std::ofstream stream(temporary, std::ios::binary);
    stream.write(contents.data(), std::ssize(contents));
    stream.close();

    std::error_code error;
    if (stream) {
        fs::rename(temporary, file, error);
    }
    if (!stream || error) {
        fs::remove(temporary, error);
    }
}

struct Entry {
    fs::path file;
    std::uint64_t bytes;
    fs::file_time_type lastUse;
};

/// The entries in a cache's folder, without any that another process deletes during the scan.
std::vector<Entry> listEntries(const fs::path& folder) {
    std::vector<Entry> entries;
    std::error_code listError;
    for (fs::directory_iterator it(folder, listError), end; !listError && it != end;
         it.increment(listError)) {
        if (isEntryName(it->path())) {
            std::error_code sizeError;
            std::error_code timeError;
            Entry entry{it->path(), it->file_size(sizeError), it->last_write_time(timeError)};
            if (!sizeError && !timeError) {
                entries.push_back(std::move(entry));
            }
        }
    }
    return entries;
}

} // namespace

std::optional<fs::path> diskCacheFolder() {
    if (const auto chosen = environmentVariable("GPUCONV_CACHE")) {
        return *chosen == "off" ? std::nullopt : std::optional<fs::path>(*chosen);
    }
    if (const auto folder = userCacheFolder()) {
        return *folder / "gpuconv";
    }
    return std::nullopt;
}

DiskCache::DiskCache(fs::path folder, std::uint64_t capacity)
    : folder_(std::move(folder)), capacity_(capacity), writtenSinceTrim_(trimInterval()) {}

std::optional<std::string> DiskCache::find(std::string_view key) const {
    const fs::path file = folder_ / fileNameOf(key);
    const std::optional<std::string> contents = readFile(file, capacity_);
    const std::string header = headerOf(key);
    if (!contents || !contents->starts_with(header) || contents->size() < header.size() + hashDigits) {
        return std::nullopt;
    }

    std::string value = contents->substr(header.size() + hashDigits);
    if (contents->substr(header.size(), hashDigits) != hashOf(value)) {
        return std::nullopt;
    }

    // The time of writing stands for the last use, as many file systems keep no time of access.
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return value;
}

void DiskCache::store(std::string_view key, std::string_view value) {
    const std::string contents = headerOf(key).append(hashOf(value)).append(value);
    if (contents.size() > capacity_ - trimInterval()) {
        return;
    }

    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    replaceFile(folder_ / fileNameOf(key), contents);

    const std::uint64_t written = writtenSinceTrim_ += contents.size();
    if (written > trimInterval()) {
        writtenSinceTrim_ = 0;
        trim();
    }
}

void DiskCache::trim() const {
    std::vector<Entry> entries = listEntries(folder_);
    std::ranges::sort(entries, std::ranges::greater(), &Entry::lastUse);

    // Room is left for what is written before the next scan.
    std::uint64_t bytes = 0;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        if (bytes > capacity_ - trimInterval()) {
            std::error_code ignored;
            fs::remove(entry.file, ignored);
        }
    }
}

} // namespace gpuconv::runtime
