#pragma once

#include "files/array.hpp"
#include "files/image/image_size.hpp"
#include "files/image/tiff_file.hpp"

/// The tags of a TIFF page that say how to show and measure it, and that pass from the input to the result.
namespace gpuconv::cli {

/// Fills in the orientation, the resolution and the private tags from the current page.
void readTraitTags(const TiffFile& file, ImageTraits& traits);

/// Sets the orientation and the resolution of the current page, and the private tags if it is the first.
void setTraitTags(const TiffFile& file, const ImageTraits& traits, const ImageSize& size, bool isFirstPage);

} // namespace gpuconv::cli
