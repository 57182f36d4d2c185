#pragma once

#include "files/image/tiff_page.hpp"
#include "files/image/traits.hpp"

/// What the stored samples of a TIFF page mean.
namespace gpuconv::cli {

/// Refuses a page whose colours cannot be read, and has libtiff turn those of a JPEG into RGB. Comes before
/// the current page's samples are read.
void prepareColours(const TiffFile& file);

/// Looks a palette up and turns "zero is white" into "zero is black", in samples of the current page. Where
/// the samples are `measurements`, those two only say how to show them, and go into the model.
ColourModel interpretColours(const TiffFile& file, TiffPage& page, bool measurements);

/// For the current page of a file that is being written.
void setColourTags(const TiffFile& file, const ColourModel& colours, Encoding encoding);

} // namespace gpuconv::cli
