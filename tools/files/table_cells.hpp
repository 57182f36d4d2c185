#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::cli {

/// A line of text that has something in it besides separators and comments.
struct TableLine {
    int number = 0;          ///< From 1.
    bool followsGap = false; ///< An empty line lies between it and the one before.
    char separator = ' ';    ///< What divides its cells: a semicolon, a tab, a comma or blanks.

    /// Without quotes, or blanks around them. Empty ones at the end are left out.
    std::vector<std::string> cells = {};

    std::string text = {}; ///< All of it but a comment.
};

/// Cuts text into lines and cells. A line may stand in brackets, as NumPy prints it.
std::vector<TableLine> splitTable(std::string_view contents);

} // namespace gpuconv::cli
