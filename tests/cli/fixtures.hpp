#pragma once

#include "files/array.hpp"

#include <tiff.h>

#include <algorithm>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

/// Files made without the command's own writers: byte by byte, or by direct calls to each format's library.
namespace gpuconv::cli::test {

using Numbers = std::vector<double>;

/// `count` integers from 0 to `limit` - 1 in no order, so that a swap of axes or bytes shows.
Numbers scrambled(std::int64_t count, std::int64_t limit);

Numbers numbersOf(const Array& array);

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
};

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
};

void saveTiff(const std::string& path, const TiffFormat& format, const Numbers& samples);

} // namespace gpuconv::cli::test
