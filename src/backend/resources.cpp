#include "backend/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace gpuconv::backend {

namespace {

/// Finds the first `subject` in a log, and reads the number that follows `lead` in the rest of that line.
std::optional<std::int64_t> numberInLog(std::string_view log, std::string_view subject, std::string_view lead,
                                        int base) {
    log.remove_prefix(std::min(log.find(subject), log.size()));
    const std::string_view line = log.substr(0, log.find('\n'));
    const std::size_t at = line.find(lead);
    if (at == std::string_view::npos) {
        return std::nullopt;
    }
    std::int64_t number = 0;
    const auto parsed =
        std::from_chars(line.data() + at + lead.size(), line.data() + line.size(), number, base);
    return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

/// The limit on shared memory that a compiler's log gives, if any. NVIDIA's ptxas writes "uses too much
/// shared data (0x10000 bytes, 0xc000 max)", and LLVM for AMD "local memory (65540) exceeds limit (65536)".
std::optional<std::int64_t> sharedLimitInLog(std::string_view log) {
    const auto ofPtxas = numberInLog(log, "uses too much shared data", "bytes, 0x", 16);
    return ofPtxas ? ofPtxas : numberInLog(log, "local memory (", "exceeds limit (", 10);
}

} // namespace

void requireThreads(const KernelSource& source, std::int64_t most) {
    if (source.threads > most) {
        throw KernelRejected(
            fmt::format("the kernel {} needs {} threads, but can have {}", source.name, source.threads, most),
            {.threads = most});
    }
}

void requireSharedBytes(const KernelSource& source, std::int64_t most) {
    if (source.sharedBytes > most) {
        throw KernelRejected(fmt::format("the kernel {} needs {} bytes of shared memory, but can have {}",
                                         source.name, source.sharedBytes, most),
                             {.sharedBytes = most});
    }
}

void requireWithin(const KernelSource& source, const DeviceLimits& limits) {
    requireThreads(source, limits.threads);
    requireSharedBytes(source, limits.sharedBytes);
}

void failToCompile(std::string_view compiler, std::string_view log) {
    const std::string message = fmt::format("{} rejected a kernel:\n{}", compiler, log);

    // The first three phrases are those of NVIDIA's ptxas, and the others are those of LLVM for AMD.
    for (const char* words : {"uses too much", "Register allocation failed", "Insufficient registers",
                              "exceeds limit", "limit exceeded", "ran out of registers"}) {
        if (log.find(words) != std::string_view::npos) {
            throw KernelRejected(message, {.sharedBytes = sharedLimitInLog(log)});
        }
    }
    throw Error(ErrorCode::CompileFailed, message);
}

} // namespace gpuconv::backend
