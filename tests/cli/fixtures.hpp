#pragma once

#include "files/array.hpp"

#include <gpuconv/convolution_spec.hpp>

#include <tiffio.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Files made without the command's own writers: byte by byte, or by direct calls to each format's library.
namespace gpuconv::cli::test {

using Numbers = std::vector<double>;

/// `count` integers from 0 to `limit` - 1 in no order, so that a swap of axes or bytes shows.
Numbers scrambled(std::int64_t count, std::int64_t limit);

Numbers numbersOf(const Array& array);

/// Walks from `index` back into an axis of `extent` elements, by one reflection or period. Gives -1 for a
/// zero.
std::int64_t sourceOf(std::int64_t index, std::int64_t extent, Boundary boundary);

template <class T>
std::string bytesOf(const Numbers& numbers, std::endian order = std::endian::little) {
    std::string bytes;
    for (const double number : numbers) {
        const auto stored = static_cast<T>(number);
        bytes.append(reinterpret_cast<const char*>(&stored), sizeof(T));
        if (order != std::endian::native) {
            std::reverse(bytes.end() - sizeof(T), bytes.end());
        }
    }
    return bytes;
}

std::string npyFile(std::string_view dictionary, std::string_view data, int version = 1);
std::string npyFile(std::string_view type, const Shape& shape, std::string_view data);

struct WavFormat {
    int channels = 1;
    int bits = 16;
    int rate = 8000;
    bool isFloat = false;
    std::endian order = std::endian::little;
};

std::string wavFile(const WavFormat& format, std::string_view data);

/// `format` is libsndfile's; `samples` are 16-bit integers.
void saveWithSndfile(const std::string& path, int format, int channels, const Numbers& samples);

struct PngFormat {
    int rows = 1;
    int columns = 1;
    int colourType = 0; ///< 0 grey, 2 RGB, 3 palette, 4 grey and alpha, 6 RGB and alpha.
    int bits = 8;
    bool interlaced = false;
    std::string palette;
    std::string transparency;
    std::string chunks; ///< Further ones, to go before the image.
};

std::string pngChunk(const std::string& name, const std::string& data);
std::string deflated(const std::string& data);

std::string pngFile(const PngFormat& format, const Numbers& samples);

struct TiffFormat {
    int pages = 1;
    int rows = 1;
    int columns = 1;
    int colours = 1;
    int bits = 8;
    int sampleFormat = SAMPLEFORMAT_UINT;
    int photometric = PHOTOMETRIC_MINISBLACK; ///< A palette maps i to (i, 255 - i, 7).
    int compression = COMPRESSION_NONE;
    bool planar = false;
    bool tiled = false;
    bool preview = false;
    const char* mode = "w"; ///< As for `TIFFOpen`.
    int paletteScale = 257;
    std::vector<std::uint16_t> extraSamples;
    std::string description; ///< Of the first page.

    /// If set, the file lists only a page of one pixel, with this subfile type. The image is its sub-image.
    std::optional<int> parentType;
    std::function<void(TIFF*)> moreTags;
};

void saveTiff(const std::string& path, const TiffFormat& format, const Numbers& samples);

/// Sets a tag of doubles that libtiff does not know.
void setPrivateTag(TIFF* tiff, std::uint32_t tag, const Numbers& numbers);

/// All that comes before the 16-bit samples of a file with a single directory.
std::string tiffOfOneDirectory(int rows, int columns, const std::string& description, std::endian order);

} // namespace gpuconv::cli::test
