#pragma once

#include "files/encoding.hpp"

/// The orientation in a block of Exif data. The rest is never copied: it may hold a thumbnail of the picture
/// as it was before a blur.
namespace gpuconv::cli {

/// From 1 to 8. It is 1, upright, if the block does not say.
int exifOrientation(std::span<const std::uint8_t> exif);

Bytes exifWithOrientation(int orientation);

} // namespace gpuconv::cli
