#include "cli/checks.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace gpuconv::cli::test {
namespace {

namespace fs = std::filesystem;

constexpr fs::perms ownerOnly = fs::perms::owner_read | fs::perms::owner_write;

void writeFive(const fs::path& path) {
    writeArray({{.shape = {1}}, Values(Numbers{5})}, path);
}

/// Writes two numbers, and calls `midway` between them.
void writeAround(const fs::path& path, const std::function<void()>& midway) {
    const auto start = [&]() -> Pieces {
        return [&, given = 0]() mutable -> std::optional<Values> {
            if (given == 1) {
                midway();
            }
            return given++ < 2 ? std::optional(Values(Numbers{5})) : std::nullopt;
        };
    };
    writePieces({.shape = {2}}, start, path);
}

} // namespace

TEST_CASE_METHOD(Scratch, "replacing: a link is followed, and nothing is ever more readable than the file",
                 "[files]") {
    save("real.npy", "old");
    fs::permissions("real.npy", ownerOnly);
    fs::create_symlink("real.npy", "link.npy");

    writeAround("link.npy", [] {
        CHECK(listFiles().size() == 3);
        for (const std::string& name : listFiles()) {
            CHECK(fs::status(name).permissions() == ownerOnly);
        }
    });
    CHECK(fs::is_symlink("link.npy"));
    CHECK(numbersOf(readArray("real.npy")) == Numbers{5, 5});
    CHECK(fs::status("real.npy").permissions() == ownerOnly);
    CHECK(listFiles() == std::vector<std::string>{"link.npy", "real.npy"});

    fs::permissions("real.npy", ownerOnly | fs::perms::group_read);
    writeFive("real.npy");
    CHECK(fs::status("real.npy").permissions() == (ownerOnly | fs::perms::group_read));

    save("plain", "");
    writeFive("new.npy");
    CHECK(fs::status("new.npy").permissions() == fs::status("plain").permissions());
}

TEST_CASE_METHOD(Scratch, "replacing: a dangling link is followed, and a read-only file is refused",
                 "[files]") {
    fs::create_directory("folder");
    fs::create_symlink("folder/second.npy", "first.npy");
    fs::create_symlink("../real.npy", "folder/second.npy");
    writeFive("first.npy");
    CHECK(fs::is_symlink("first.npy"));
    CHECK(fs::is_symlink("folder/second.npy"));
    CHECK(numbersOf(readArray("real.npy")) == Numbers{5});

    fs::create_symlink("absent/real.npy", "nowhere.npy");
    fs::create_symlink("circle.npy", "circle.npy");
    CHECK_THROWS_WITH(writeFive("nowhere.npy"), Catch::Contains("no folder absent"));
    CHECK_THROWS_WITH(writeFive("circle.npy"), Catch::Contains("circle.npy: its links"));

    save("real.npy", "old");
    fs::permissions("real.npy", fs::perms::owner_read);
    CHECK_THROWS_WITH(writeFive("real.npy"), Catch::Contains("read-only"));
    CHECK_THROWS_WITH(writeFive("first.npy"), Catch::Contains("read-only"));
    CHECK(load("real.npy") == "old");
}

#ifndef _WIN32
TEST_CASE_METHOD(Scratch, "replacing: a signal leaves the old file, and nothing else", "[files]") {
    const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP);
    const bool isIgnored = GENERATE(false, true);
    save("a.npy", "old");

    const pid_t child = fork();
    if (child == 0) {
        std::signal(signal, isIgnored ? SIG_IGN : SIG_DFL);
        writeAround("a.npy", [&] { std::raise(signal); });
        _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK((WIFSIGNALED(status) ? WTERMSIG(status) : 0) == (isIgnored ? 0 : signal));
    CHECK((load("a.npy") == "old") == !isIgnored);
    CHECK(listFiles() == std::vector<std::string>{"a.npy"});
}
#endif

} // namespace gpuconv::cli::test
