#pragma once

#include "files/array.hpp"
#include "files/image/image_size.hpp"

#include <string>
#include <vector>

/// TIFF itself has only a list of pages. ImageJ, OME and Python's tifffile each say in the first page's
/// description which of them are depths, channels and times.
namespace gpuconv::cli {

struct StackLayout {
    Stack stack;
    Shape extents = {}; ///< One for each of the stack's axes.

    /// For each page of the array, the page of the file. Empty if they are the same.
    std::vector<std::int64_t> pageOrder = {};
};

/// Where the pages come from, in the terms by which OME refers to them.
struct PageSource {
    std::string fileName;
    std::vector<std::int64_t> directories = {}; ///< The number of each page's. Previews have numbers too.
};

/// `size` is that of the pages that have a directory. A description may promise more than a single such page:
/// the others then follow its samples. Any other mismatch is refused.
StackLayout readStackLayout(const std::string& description, const ImageSize& size, const PageSource& source);

/// Whether it is ImageJ's or OME's, whose samples are measurements, whatever colours they are shown in.
bool holdsMeasurements(std::string_view description);

/// The description for a file that holds this array. Empty if it needs none.
std::string describeStack(const ArrayInfo& info);

// What the dialects share.

/// `axes` has a letter for each of `extents`, slowest first. Those of extent 1 are left out.
StackLayout layoutOf(Stack::Dialect dialect, std::string description, std::string_view axes,
                     const Shape& extents);

/// The extent of the axis with that letter, or 1 if there is none.
std::int64_t extentAlong(char axis, const ArrayInfo& info);

/// A count in a description, or `absent` if the text is empty.
std::int64_t parseCount(std::string_view text, std::int64_t absent);

} // namespace gpuconv::cli
