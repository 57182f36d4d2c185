#pragma once

#include "files/array.hpp"

#include <cstdint>

namespace gpuconv::cli {

/// All four extents of an image, of which its array leaves out a single page and a single colour.
struct ImageSize {
    std::int64_t pages = 1;
    std::int64_t rows = 1;
    std::int64_t columns = 1;
    std::int64_t colours = 1;

    bool operator==(const ImageSize&) const = default;
};

ArrayInfo imageInfo(const ImageSize& size, Encoding encoding);

/// All axes before the rows count as pages.
ImageSize imageSizeOf(const ArrayInfo& info);

} // namespace gpuconv::cli
