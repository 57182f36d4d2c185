#include "runtime/disk_cache.hpp"

#include "support/fixtures.hpp"

#include <algorithm>
#include <fstream>

namespace gpuconv::test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using runtime::DiskCache;

namespace {

std::uintmax_t bytesIn(const ScratchFolder& folder) {
    std::uintmax_t bytes = 0;
    for (const fs::path& file : folder.files()) {
        bytes += fs::file_size(file);
    }
    return bytes;
}

void flipByte(const fs::path& file, std::streamoff position) {
    std::fstream stream(file, std::ios::binary | std::ios::in | std::ios::out);
    const int byte = stream.seekg(position).get();
    stream.seekp(position).put(static_cast<char>(byte ^ 1));
}

/// Stands in for the passing of time, whatever the file system's clock resolves.
void ageByAnHour(const ScratchFolder& folder) {
    for (const fs::path& file : folder.files()) {
        fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(1));
    }
}

} // namespace

TEST_CASE("A stored value is found by a later cache, in a folder made for it", "[cache]") {
    const ScratchFolder scratch;
    const fs::path folder = scratch.path() / "not" / "yet";
    const std::string value = "\0\r\n\x1a\xff binary"s;
    DiskCache(folder).store("key", value);

    CHECK(DiskCache(folder).find("key") == value);
    CHECK_FALSE(DiskCache(folder).find("other key"));
}

TEST_CASE("An entry damaged or cut at any byte is a miss", "[cache]") {
    const ScratchFolder folder;
    DiskCache cache(folder.path());
    cache.store("key", "value");
    const fs::path file = folder.files().at(0);

    for (auto position = static_cast<std::streamoff>(fs::file_size(file)) - 1; position >= 0; --position) {
        CAPTURE(position);
        cache.store("key", "value");
        REQUIRE(cache.find("key") == "value");
        flipByte(file, position);
        CHECK_FALSE(cache.find("key"));
        fs::resize_file(file, position);
        CHECK_FALSE(cache.find("key"));
    }
}

TEST_CASE("Another key's entry under the same file name is a miss", "[cache]") {
    const ScratchFolder first;
    const ScratchFolder second;
    DiskCache(first.path()).store("key 1", "value 1");
    DiskCache(second.path()).store("key 2", "value 2");
    fs::rename(second.files().at(0), first.files().at(0));

    CHECK_FALSE(DiskCache(first.path()).find("key 1"));
}

TEST_CASE("The disk cache stays within its capacity and keeps what is in use", "[cache]") {
    constexpr std::uint64_t capacity = 32000;
    const ScratchFolder folder;
    DiskCache cache(folder.path(), capacity);
    const std::string value(700, 'x');
    cache.store("favourite", value);

    for (int i = 0; i < 100; ++i) {
        ageByAnHour(folder);
        REQUIRE(cache.find("favourite"));
        cache.store(std::to_string(i), value);
        REQUIRE(bytesIn(folder) <= capacity);
    }
    CHECK_FALSE(cache.find("0"));
    CHECK(cache.find("99"));

    cache.store("too large", std::string(capacity, 'x'));
    CHECK_FALSE(cache.find("too large"));
    CHECK(cache.find("favourite"));
}

TEST_CASE("Eviction leaves other files alone", "[cache]") {
    const ScratchFolder folder;
    const std::vector<std::string> names{"notes.txt", "mine.gpuconv", "0123456789abcdef",
                                         "0123456789abcdef.bin"};
    for (const std::string& name : names) {
        std::ofstream(folder.path() / name) << std::string(5000, 'x');
    }
    ageByAnHour(folder);

    DiskCache cache(folder.path(), 2000);
    for (int i = 0; i < 20; ++i) {
        cache.store(std::to_string(i), std::string(500, 'x'));
    }
    for (const std::string& name : names) {
        CHECK(fs::exists(folder.path() / name));
    }
    CHECK(bytesIn(folder) <= 5000 * names.size() + 2000);
}

TEST_CASE("Readers never see a part of an entry that others are writing", "[cache]") {
    const ScratchFolder folder;
    const auto valueOf = [](int thread) { return std::string(50000, static_cast<char>('a' + thread)); };

    const std::vector<int> faults = onThreads(4, [&](int thread) {
        DiskCache cache(folder.path());
        int count = 0;
        for (int round = 0; round < 50; ++round) {
            cache.store("key", valueOf(thread));
            const std::optional<std::string> found = cache.find("key");
            count += !found || *found != valueOf(found->front() - 'a');
        }
        return count;
    });
    CHECK(std::ranges::max(faults) == 0);
    CHECK(folder.files().size() == 1);
}

TEST_CASE("GPUCONV_CACHE=off means no folder", "[.][cache-off]") {
    CHECK_FALSE(runtime::diskCacheFolder());
}

TEST_CASE("GPUCONV_CACHE names the folder", "[.][cache-moved]") {
    CHECK(runtime::diskCacheFolder() == fs::path("elsewhere"));
}

} // namespace gpuconv::test
