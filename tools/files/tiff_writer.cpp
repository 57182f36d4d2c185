#include "files/tiff.hpp"

#include "files/image_size.hpp"
#include "files/tiff_file.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <limits>

namespace gpuconv::cli {
namespace {

Encoding encodingFor(const ArrayInfo& result) {
    const Encoding source = result.encoding;
    if (!source.isInteger()) {
        return {NumberKind::Float, source.bits > 32 ? 64 : 32};
    }

    // The integers of sound are not at the scale of its array, and few programs read integers of 64 bits.
    if (result.medium == Medium::Sound || source.bits > 32) {
        return {NumberKind::Float, 32};
    }
    return {source.kind, 8 * static_cast<int>(source.bytes())};
}

int sampleFormatOf(NumberKind kind) {
    if (kind == NumberKind::Float) {
        return SAMPLEFORMAT_IEEEFP;
    }
    return kind == NumberKind::Signed ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

void setPageTags(const TiffFile& file, const ImageSize& size, Encoding encoding) {
    const auto colours = static_cast<int>(size.colours);
    file.setTag(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(size.rows));
    file.setTag(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(size.columns));
    file.setTag(TIFFTAG_SAMPLESPERPIXEL, colours);
    file.setTag(TIFFTAG_BITSPERSAMPLE, encoding.bits);
    file.setTag(TIFFTAG_SAMPLEFORMAT, sampleFormatOf(encoding.kind));
    file.setTag(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    file.setTag(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(file.get(), 0));

    // As in PNG, one colour beyond grey or RGB is alpha.
    const bool isRgb = colours == 3 || colours == 4;
    const int extras = colours - (isRgb ? 3 : 1);
    const std::vector<std::uint16_t> meanings(extras,
                                              extras == 1 ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_UNSPECIFIED);
    file.setTag(TIFFTAG_PHOTOMETRIC, isRgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (extras > 0) {
        file.setTag(TIFFTAG_EXTRASAMPLES, extras, meanings.data());
    }
}

} // namespace

ArrayInfo fitToTiff(ArrayInfo result) {
    const Shape& shape = result.shape;
    if (result.medium != Medium::Image) {
        result.hasChannels = shape.size() > 3 || (shape.size() == 3 && shape.back() <= 4);
    }
    const ImageSize size = imageSizeOf(result);
    if (result.signalRank() > 3 || size.colours > std::numeric_limits<std::uint16_t>::max() ||
        std::max(size.rows, size.columns) > std::numeric_limits<std::uint32_t>::max()) {
        refuse(
            "the result is {}, but TIFF holds pages by rows by columns by at most 65535 colours; write .npy",
            formatShape(shape));
    }
    result.encoding = encodingFor(result);
    result.medium = Medium::Image;
    return result;
}

void writeTiff(const Array& array, const std::filesystem::path& path) {
    const ImageSize size = imageSizeOf(array.info);
    Bytes samples = encode(array.values, array.info.encoding);
    const std::size_t rowBytes = samples.size() / (size.pages * size.rows);

    // Classic TIFF has 32-bit offsets. A page's tags take under 1 KiB, and a row at most 8 bytes of them.
    const std::int64_t fileBytes =
        std::ssize(samples) + size.pages * (1024 + 8 * size.rows + 8 * size.colours);
    const bool isBig = fileBytes > std::numeric_limits<std::uint32_t>::max();
    const TiffFile file(path, isBig ? "w8" : "w", "libtiff failed");

    for (std::int64_t page = 0; page < size.pages; ++page) {
        setPageTags(file, size, array.info.encoding);
        for (std::int64_t row = 0; row < size.rows; ++row) {
            file.check(TIFFWriteScanline(file.get(), &samples[(page * size.rows + row) * rowBytes], row, 0) ==
                       1);
        }
        file.check(TIFFWriteDirectory(file.get()) == 1);
    }
}

} // namespace gpuconv::cli
