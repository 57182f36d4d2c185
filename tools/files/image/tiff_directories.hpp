#pragma once

#include "files/array.hpp"
#include "files/file.hpp"
#include "files/image/tiff_file.hpp"

#include <string>
#include <vector>

namespace gpuconv::cli {

/// What the directories of a TIFF file say: the array that its pages make, and where each page is.
struct TiffContents {
    ArrayInfo info;
    bool holdsMeasurements = false;

    /// The offset of each page's directory, in the file's order. If the array has further pages, their
    /// samples follow those of the first, with nothing between them.
    std::vector<std::uint64_t> directories;

    /// For each page of the array, the page of the file. Empty if they are the same.
    std::vector<std::int64_t> pageOrder;
};

/// Skips previews, and refuses pages that make no stack. It decodes no samples. `bytes` is the same file.
TiffContents readTiffContents(const TiffFile& file, InputFile& bytes, std::string fileName);

} // namespace gpuconv::cli
