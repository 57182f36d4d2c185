#include "files/image/exif.hpp"

#include "files/file.hpp"

#include <tiff.h>

namespace gpuconv::cli {

// Exif is laid out as a TIFF file: a byte order, 42 and the offset of a directory, which is a count and then
// entries of 12 bytes: a tag, a type, a count and a value.

int exifOrientation(std::span<const std::uint8_t> exif) {
    const std::endian order = textOf(exif).starts_with("MM") ? std::endian::big : std::endian::little;
    const auto numberAt = [&](std::int64_t offset, int bytes) {
        return offset + bytes > std::ssize(exif) ? 0 : unsignedOf(exif.subspan(offset, bytes), order);
    };
    const std::int64_t directory = numberAt(4, 4);
    for (std::int64_t i = 0; i < numberAt(directory, 2); ++i) {
        const std::int64_t entry = directory + 2 + 12 * i;
        const std::int64_t value = numberAt(entry + 8, numberAt(entry + 2, 2) == TIFF_LONG ? 4 : 2);
        if (numberAt(entry, 2) == TIFFTAG_ORIENTATION && value >= 1 && value <= 8) {
            return static_cast<int>(value);
        }
    }
    return 1;
}

Bytes exifWithOrientation(int orientation) {
    Bytes exif{'M', 'M'};
    for (const auto& [value, count] : {std::pair{42, 2},
                                       {8, 4},
                                       {1, 2},
                                       {TIFFTAG_ORIENTATION, 2},
                                       {TIFF_SHORT, 2},
                                       {1, 4},
                                       {orientation, 2},
                                       {0, 2},
                                       {0, 4}}) {
        const Bytes field = bytesOfUnsigned(value, count, std::endian::big);
        exif.insert(exif.end(), field.begin(), field.end());
    }
    return exif;
}

} // namespace gpuconv::cli
