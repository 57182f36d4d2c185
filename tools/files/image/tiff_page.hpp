#pragma once

#include "files/encoding.hpp"
#include "files/image/image_size.hpp"
#include "files/image/tiff_file.hpp"

namespace gpuconv::cli {

/// Some rows of a page, by columns by colours, each sample in whole bytes of the machine's order.
struct TiffPage {
    ImageSize size;
    Encoding encoding = {};
    Bytes samples = {};
};

/// The size and the encoding of the current page.
TiffPage pageWithoutSamples(const TiffFile& file);

/// The same, but refuses a page that a file of that size cannot hold.
TiffPage inspectPage(const TiffFile& file, std::int64_t fileBytes);

/// The rows in a band of the current page, which is the least that is worth decoding: whole strips or tiles.
std::int64_t rowsPerBand(const TiffFile& file);

/// The samples of a band of the current page as they are stored, from strips or tiles, planar or interleaved.
TiffPage readStoredBand(const TiffFile& file, std::int64_t firstRow);

} // namespace gpuconv::cli
