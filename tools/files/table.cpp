#include "files/table.hpp"

#include "files/file.hpp"
#include "files/table_cells.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace gpuconv::cli {
namespace {

using Lines = std::vector<TableLine>;

/// The start of a text, fit for a message of one line.
std::string excerptOf(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string excerpt(text.substr(0, longest));
    std::ranges::replace_if(excerpt, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
    return text.size() > longest ? excerpt + "..." : excerpt;
}

bool isDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view withoutSign(std::string_view text) {
    return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

/// The command never sets a locale, so `strtod` takes a decimal point.
std::optional<double> decimalOf(std::string_view text) {
    std::string spelled(text);
    std::ranges::replace(spelled, ',', '.');
    char* end = nullptr;
    const double value = std::strtod(spelled.c_str(), &end);
    return spelled.empty() || text.ends_with(',') || *end != '\0' || hasAnyOf(spelled, "xX")
               ? std::nullopt
               : std::optional(value);
}

/// A decimal number, or a fraction such as 1/9.
std::optional<double> numberOf(std::string_view cell) {
    const std::vector<std::string_view> parts = split(cell, "/");
    const std::optional<double> top = decimalOf(parts.front());
    const std::optional<double> bottom = parts.size() == 1 ? 1 : decimalOf(parts.back());
    return top && bottom && parts.size() <= 2 ? std::optional(*top / *bottom) : std::nullopt;
}

/// A title, or the names of columns: it starts with a word, and is mostly words. A row with a label or a slip
/// of the hand is mostly numbers.
bool isHeading(const TableLine& line) {
    std::vector<std::string_view> words = split(line.text, " \t,;\"");
    std::erase(words, "");
    if (words.empty() || numberOf(words.front())) {
        return false;
    }
    const std::string first = lowerCase(words.front());
    const auto initial = static_cast<unsigned char>(first.front());
    const bool isMissingValue = first == "na" || first == "n/a" || first == "null" || first == "none";
    const auto numbers =
        std::ranges::count_if(words, [](std::string_view word) { return numberOf(word).has_value(); });

    // Letters of other scripts count, but not the full-width digits and signs, whose UTF-8 starts with 0xef.
    const bool isLetter = std::isalpha(initial) != 0 || (initial >= 0x80 && initial != 0xef);
    return isLetter && !isMissingValue && 2 * numbers < std::ssize(words);
}

/// Lines such as "0,25" are one number with a decimal comma, or two integers. In a .csv file they are two,
/// unless their zeros are those of fractions.
void requireClearColumns(const Lines& lines, bool isCsv) {
    const TableLine* example = nullptr;
    bool hasFraction = false;
    bool allStartWithZero = true;
    for (const TableLine& line : lines) {
        const std::vector<std::string_view> parts = split(trimmed(line.text), ",");
        if (parts.size() > 2 || !isDigits(withoutSign(parts.front()))) {
            return;
        }
        if (parts.size() == 1) {
            continue;
        }
        const std::string_view fraction = parts.back().substr(0, parts.back().find_first_of("eE"));
        if (line.separator != ',' || !isDigits(fraction)) {
            return;
        }
        const bool startsWithZero = withoutSign(parts.front()) == "0";
        hasFraction |=
            parts.front() == "-0" || (fraction.size() > 1 && (startsWithZero || fraction.front() == '0'));
        allStartWithZero &= startsWithZero;
        example = example == nullptr ? &line : example;
    }
    if (example != nullptr && (!isCsv || hasFraction || allStartWithZero)) {
        refuse("line {}: \"{}\" may be one number or two; write a decimal point, or a blank after the comma",
               example->number, excerptOf(example->text));
    }
}

/// A comma inside a cell is a decimal comma. That is in doubt if every such cell is like "1,250", which may
/// be 1250, or if other cells have points, which may then group thousands.
void requireClearCommas(const Lines& lines) {
    using Place = std::pair<int, std::string_view>;
    std::optional<Place> comma;
    std::optional<Place> point;
    bool isProven = false;
    for (const TableLine& line : lines) {
        for (const std::string_view cell : line.cells) {
            const std::vector<std::string_view> parts = split(withoutSign(cell), ",");
            if (parts.size() > 1) {
                comma = comma.value_or(Place{line.number, cell});
                isProven |= parts[0].size() > 3 || parts[0].starts_with('0') || parts[1].size() != 3;
            }
            if (hasAnyOf(cell, ".")) {
                point = point.value_or(Place{line.number, cell});
            }
        }
    }
    if (comma && point) {
        refuse(R"(line {} has "{}" and line {} has "{}"; write every number with a decimal point)",
               comma->first, excerptOf(comma->second), point->first, excerptOf(point->second));
    }
    if (comma && !isProven) {
        refuse(
            "line {}: the comma in \"{}\" may mark decimals or thousands; write a decimal point, or no comma",
            comma->first, excerptOf(comma->second));
    }
}

/// Equal blocks of rows with gaps between them are how people write the slices of a volume.
void requireOneTable(const Lines& lines) {
    const auto second = std::ranges::find_if(lines.begin() + 1, lines.end(), &TableLine::followsGap);
    const std::int64_t rows = second - lines.begin();
    if (second == lines.end() || rows == 1 || std::ssize(lines) % rows != 0) {
        return;
    }
    for (std::int64_t row = 1; row < std::ssize(lines); ++row) {
        if (lines[row].followsGap != (row % rows == 0)) {
            return;
        }
    }
    refuse(
        "line {} starts another block of {} rows; remove the gap if they are one table, or save a volume as "
        ".npy",
        second->number, rows);
}

/// Empty cells that start every line are a spreadsheet's margin.
std::int64_t marginOf(const Lines& lines) {
    std::int64_t margin = std::ssize(lines.front().cells);
    for (const TableLine& line : lines) {
        const auto first =
            std::ranges::find_if(line.cells, [](const std::string& cell) { return !cell.empty(); });
        margin = std::min<std::int64_t>(margin, first - line.cells.begin());
    }
    return margin;
}

std::vector<double> numbersIn(const Lines& lines, std::int64_t margin) {
    const TableLine& first = lines.front();
    std::vector<double> numbers;
    for (const TableLine& line : lines) {
        for (std::int64_t column = margin; column < std::ssize(line.cells); ++column) {
            const std::string& cell = line.cells[column];
            const std::optional<double> number = numberOf(cell);
            if (cell.empty()) {
                refuse("line {}: column {} is empty; write 0 there if it is zero", line.number, column + 1);
            }
            if (!number || !std::isfinite(*number)) {
                refuse("line {}: \"{}\" is not a finite number; a line is one row of numbers, or a comment "
                       "after #",
                       line.number, excerptOf(cell));
            }
            numbers.push_back(*number);
        }
        if (line.cells.size() != first.cells.size()) {
            refuse("line {} has a row of {}, but line {} has a row of {}", line.number,
                   std::ssize(line.cells) - margin, first.number, std::ssize(first.cells) - margin);
        }
    }
    return numbers;
}

} // namespace

Array readTable(const std::filesystem::path& path) {
    InputFile file(path);
    Lines lines = splitTable(textOf(file.read(file.size(), "its size")));
    lines.erase(lines.begin(), std::ranges::find_if_not(lines, isHeading));
    if (lines.empty()) {
        refuse("it has no row of numbers");
    }
    requireClearColumns(lines, lowerCase(path.extension().string()) == ".csv");

    const std::int64_t margin = marginOf(lines);
    Values values(numbersIn(lines, margin));
    requireClearCommas(lines);
    requireOneTable(lines);

    const Encoding encoding{NumberKind::Float, values.fitInFloat() ? 32 : 64};
    return {{.shape = {std::ssize(lines), std::ssize(lines.front().cells) - margin},
             .encoding = encoding,
             .isTable = true},
            std::move(values)};
}

} // namespace gpuconv::cli
