#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::cli {

inline std::string lowerCase(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    return lower;
}

inline bool hasAnyOf(std::string_view text, std::string_view characters) {
    return text.find_first_of(characters) != std::string_view::npos;
}

/// The text without any of `characters` at its ends.
inline std::string_view trimmed(std::string_view text, std::string_view characters = " \t\r\n") {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return text.substr(0, text.find_last_not_of(characters) + 1);
}

/// The parts between any of `separators`, empty ones included.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> parts;
    while (true) {
        parts.push_back(text.substr(0, text.find_first_of(separators)));
        if (parts.back().size() == text.size()) {
            return parts;
        }
        text.remove_prefix(parts.back().size() + 1);
    }
}

} // namespace gpuconv::cli
