#include "tuning/file.hpp"

#include "support/fail.hpp"
#include "tuning/notation.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>

namespace gpuconv::tuning {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view signature = "gpuconv tuning ";
constexpr std::string_view version = "1";
constexpr std::string_view separator = " | ";
constexpr std::uintmax_t mostBytes = 16 << 20;

[[noreturn]] void refuse(const fs::path& file, std::string_view cause) {
    fail(ErrorCode::FileFailed, "{} {}; it is left as it is", file.string(), cause);
}

/// A line without the blanks and the byte order mark that editors add, or the zero bytes that a crash leaves.
std::string_view trimmed(std::string_view line) {
    constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
    constexpr std::string_view blanks(" \t\r\0", 4);
    line.remove_prefix(line.starts_with(byteOrderMark) ? byteOrderMark.size() : 0);
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    return line.substr(0, line.find_last_not_of(blanks) + 1);
}

/// Parses a line into `entries`, or returns false if it is no entry. It splits the line from the right,
/// because a device's name may hold the separator, while a problem or a schedule never does.
bool addEntry(Entries& entries, std::string_view line) {
    const std::size_t second = line.rfind(separator);
    const std::size_t first = line.substr(0, second).rfind(separator);
    if (first == std::string_view::npos) {
        return false;
    }
    const std::optional<fusion::Schedule> schedule = parseSchedule(line.substr(second + separator.size()));
    if (schedule) {
        const std::string_view problem = line.substr(0, second).substr(first + separator.size());
        entries[{std::string(line.substr(0, first)), std::string(problem)}] = *schedule;
    }
    return schedule.has_value();
}

/// Whether a line could be the remains of an entry whose write failed half way: it starts as an entry does,
/// with a back end's name, but lacks the final "end".
bool isTornEntry(std::string_view line) {
    constexpr std::array backends{"cuda", "hip", "opencl", "vulkan", "reference"};
    const auto startsLike = [&](std::string_view backend) {
        return line.starts_with(backend) || backend.starts_with(line);
    };
    return !line.ends_with(" end") && std::ranges::any_of(backends, startsLike);
}

} // namespace

Entries readEntries(const fs::path& file) {
    std::error_code error;
    const std::uintmax_t bytes = fs::file_size(file, error);
    if (error == std::errc::no_such_file_or_directory) {
        return {};
    }
    std::ifstream stream;
    if (!error) {
        stream.open(file, std::ios::binary);
    }
    if (!stream.is_open()) {
        refuse(file, "cannot be read: " +
                         (error ? error : std::error_code(errno, std::generic_category())).message());
    }
    if (bytes > mostBytes) {
        refuse(file, fmt::format("has {} bytes, and a tuning file has at most {}", bytes, mostBytes));
    }

    // Files that are joined end to end have several signatures.
    Entries entries;
    bool isSigned = false;
    std::string text;
    for (int number = 1; std::getline(stream, text); ++number) {
        const std::string_view line = trimmed(text);
        if (line.empty() || (entries.empty() && signature.starts_with(line))) {
            continue; // The write of the signature may have been torn too.
        }
        if (line.starts_with(signature) && line.substr(signature.size()) != version) {
            refuse(file, fmt::format("is a tuning file of version {:.20}, and this release reads version {}",
                                     line.substr(signature.size()), version));
        } else if (line.starts_with(signature)) {
            isSigned = true;
        } else if (!isSigned) {
            refuse(file, fmt::format("is not a tuning file, which starts with \"{}{}\"", signature, version));
        } else if (!addEntry(entries, line) && !isTornEntry(line)) {
            refuse(file, fmt::format("is damaged: line {} is not \"device | problem | schedule\"", number));
        }
    }
    return entries;
}

void addEntries(const fs::path& file, const Entries& entries) {
    const Entries known = readEntries(file);
    std::string text = known.empty() && !entries.empty() ? fmt::format("{}{}\n", signature, version) : "";
    for (const auto& [key, schedule] : entries) {
        if (const auto found = known.find(key); found == known.end() || found->second != schedule) {
            text += fmt::format("{1}{0}{2}{0}{3}\n", separator, key.device, key.problem, textOf(schedule));
        }
    }

    // An editor, or a write that failed, may have left the last line without its newline.
    char last = '\n';
    std::ifstream(file, std::ios::binary).seekg(-1, std::ios::end).get(last);
    text.insert(0, last == '\n' || text.empty() ? "" : "\n");

    std::error_code ignored;
    fs::create_directories(file.parent_path(), ignored);
    std::ofstream stream(file, std::ios::binary | std::ios::app);
    if (!stream.write(text.data(), std::ssize(text)).flush()) {
        fail(ErrorCode::FileFailed, "{} cannot be written: {}", file.string(),
             std::generic_category().message(errno));
    }
}

} // namespace gpuconv::tuning
