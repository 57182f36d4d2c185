#pragma once

#include "support/catch.hpp"
#include "support/skip.hpp"

#include <gpuconv/error.hpp>

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <future>
#include <optional>
#include <random>
#include <vector>

namespace gpuconv::test {

inline constexpr ErrorCode invalid = ErrorCode::InvalidArgument;

/// The error that a call throws, if any.
inline std::optional<Error> errorOf(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

inline void checkFails(const std::function<void()>& call, ErrorCode code, const std::string& words) {
    const std::optional<Error> error = errorOf(call);
    const std::string message = error ? error->what() : "nothing was thrown";
    INFO(message);
    CHECK((error && error->code() == code));
    CHECK(message.find(words) != std::string::npos);
}

/// False if `probe` finds a driver or compiler missing; it then reports a skip.
inline bool isPresent(const std::function<void()>& probe) {
    const std::optional<Error> error = errorOf(probe);
    if (error) {
        INFO(error->what());
        REQUIRE(error->code() == ErrorCode::DeviceUnavailable);
        reportSkip(error->what());
    }
    return !error;
}

/// The results of `job(0)` to `job(count - 1)`, each run on a thread of its own.
template <class Job>
auto onThreads(int count, const Job& job) {
    using Result = decltype(job(0));
    std::vector<std::future<Result>> futures(count);
    for (int i = 0; i < count; ++i) {
        futures[i] = std::async(std::launch::async, job, i);
    }

    std::vector<Result> results;
    results.reserve(count);
    for (auto& future : futures) {
        results.push_back(future.get());
    }
    return results;
}

class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directory(path_); }

    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    ~ScratchFolder() {
        std::error_code ignored;
        std::filesystem::permissions(path_, std::filesystem::perms::owner_all, ignored);
        std::filesystem::remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }

    std::vector<std::filesystem::path> files() const {
        return {std::filesystem::directory_iterator(path_), std::filesystem::directory_iterator()};
    }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / fmt::format("gpuconv-test-{:08x}", std::random_device()());
};

} // namespace gpuconv::test
