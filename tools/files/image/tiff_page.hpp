#pragma once

#include "files/encoding.hpp"
#include "files/image/image_size.hpp"
#include "files/image/tiff_file.hpp"

namespace gpuconv::cli {

/// Pages by rows by columns by colours, each sample in whole bytes of the machine's order.
struct TiffPage {
    ImageSize size;
    Encoding encoding = {};
    Bytes samples = {};
};

/// The samples of the current page as they are stored, from strips or tiles, planar or interleaved.
TiffPage readStoredPage(const TiffFile& file, std::int64_t fileBytes);

} // namespace gpuconv::cli
