#include "files/table_cells.hpp"

#include "support/refuse.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

/// Replaces what editors put in place of plain characters, and makes every line end with a line feed.
std::string inPlainCharacters(std::string_view text) {
    using Spelling = std::pair<std::string_view, std::string_view>;
    constexpr std::array spellings{
        Spelling{"\r\n", "\n"},        Spelling{"\r", "\n"},
        Spelling{"\xef\xbb\xbf", ""},  // The byte order mark
        Spelling{"\xc2\xa0", " "},     // The no-break space
        Spelling{"\xe2\x88\x92", "-"}, // The minus sign
        Spelling{"\xe2\x80\x93", "-"}, // The en dash
    };
    std::string plain;
    while (!text.empty()) {
        const auto found = std::ranges::find_if(
            spellings, [&](const Spelling& each) { return text.starts_with(each.first); });
        const Spelling spelling =
            found == spellings.end() ? Spelling{text.substr(0, 1), text.substr(0, 1)} : *found;
        plain += spelling.second;
        text.remove_prefix(spelling.first.size());
    }
    return plain;
}

/// A spreadsheet's errors start with # too, but stand where a number should, and are no comments.
std::string_view withoutComment(std::string_view line) {
    if (trimmed(line).starts_with('%') || line.starts_with("```")) {
        return {};
    }
    const std::size_t start = std::min({line.find('#'), line.find("//"), line.size()});
    for (const std::string_view error :
         {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
        if (line.substr(start).starts_with(error)) {
            return line;
        }
    }
    return line.substr(0, start);
}

/// The rows in a line. In brackets a semicolon ends a row, as in MATLAB. A row that only opens or only closes
/// brackets may go on in another line: it keeps them, and is refused.
std::vector<std::string_view> rowsIn(std::string_view line) {
    const std::string_view inside = trimmed(line, " \t,;");
    if (inside.size() > 1 && hasAnyOf(inside.substr(0, 1), "[{") &&
        hasAnyOf(inside.substr(inside.size() - 1), "]}")) {
        return split(trimmed(inside, "[]{} \t,;"), ";");
    }
    return {trimmed(inside, "[]{}").empty() ? std::string_view() : line};
}

/// Splits at a separator that is not in quotes.
std::vector<std::string> cellsBetween(std::string_view line, char separator) {
    std::vector<std::string> cells(1);
    bool isQuoted = false;
    for (const char c : line) {
        if (c == '"') {
            isQuoted = !isQuoted;
        } else if (!isQuoted && (c == separator || (separator == ' ' && c == '\t'))) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (std::string& cell : cells) {
        cell = std::string(trimmed(cell));
    }
    if (separator == ' ') {
        std::erase(cells, "");
    }
    while (!cells.empty() && cells.back().empty()) {
        cells.pop_back();
    }
    return cells;
}

/// The first separator that leaves no blank inside a cell. So a comma separates in "1, 2" but not in "0,5
/// 1,5".
char separatorOf(std::string_view line) {
    const auto hasBlank = [](const std::string& cell) { return hasAnyOf(cell, " \t"); };
    if (cellsBetween(line, ';').size() > 1) {
        return ';';
    }
    if (hasAnyOf(line, ",") && std::ranges::none_of(cellsBetween(line, ','), hasBlank)) {
        return ',';
    }
    return hasAnyOf(trimmed(line), "\t") && std::ranges::none_of(cellsBetween(line, '\t'), hasBlank) ? '\t'
                                                                                                     : ' ';
}

} // namespace

std::vector<TableLine> splitTable(std::string_view contents) {
    if (contents.find('\0') != std::string_view::npos) {
        refuse("it is not UTF-8 text, as it has zero bytes; if it is UTF-16, save it as UTF-8");
    }
    const std::string plain = inPlainCharacters(contents);

    std::vector<TableLine> lines;
    TableLine line;
    for (const std::string_view whole : split(plain, "\n")) {
        ++line.number;
        for (const std::string_view text : rowsIn(withoutComment(whole))) {
            if (trimmed(text, " \t,;\"").empty()) {
                line.followsGap = true;
                continue;
            }

            // A semicolon that only ends the line separates nothing: it ends a row in MATLAB.
            line.text = text.substr(0, text.find_last_not_of(" \t;") + 1);
            line.separator = separatorOf(line.text);
            line.cells = cellsBetween(line.text, line.separator);
            lines.push_back(line);
            line.followsGap = false;
        }
    }
    return lines;
}

} // namespace gpuconv::cli
