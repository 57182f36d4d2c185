#include "files/image/tiff.hpp"

#include "files/image/image_size.hpp"
#include "files/image/stack.hpp"
#include "files/image/tiff_colours.hpp"
#include "files/image/tiff_tags.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace gpuconv::cli {
namespace {

Encoding encodingFor(const ArrayInfo& result) {
    const Encoding source = result.encoding;
    if (!source.isInteger()) {
        return {NumberKind::Float, source.bits > 32 ? 64 : 32};
    }

    // Few programs read colours of less than 8 bits.
    if (result.medium == Medium::Image) {
        return {source.kind, result.channels() > 1 ? std::max(source.bits, 8) : source.bits};
    }

    // The integers of sound are not at the scale of its array, and few programs read integers of 64 bits.
    if (result.medium == Medium::Sound || source.bits > 32) {
        return {NumberKind::Float, source.exactPrecision() == Precision::Double ? 64 : 32};
    }
    return {source.kind, 8 * static_cast<int>(source.bytes())};
}

/// Channels that no file has explained are grey or RGB, and data of their own. Only the fourth channel of
/// what could be a PNG picture is taken for alpha.
ColourModel guessColours(std::int64_t channels, Encoding encoding) {
    ColourModel colours{.isRgb = channels == 3 || channels == 4};
    const bool hasAlpha = channels == 4 && encoding.kind == NumberKind::Unsigned && encoding.bits <= 16;
    colours.extras.assign(channels - colours.colourCount(),
                          hasAlpha ? ExtraSample::Alpha : ExtraSample::Other);
    return colours;
}

/// Samples of a depth that is not whole bytes follow each other from the top bit down, and each row starts on
/// a byte.
Bytes packRows(const Bytes& samples, std::size_t rowSamples, Encoding encoding) {
    const std::size_t count = samples.size() / encoding.bytes();
    const std::size_t rowBytes = (rowSamples * encoding.bits + 7) / 8;
    Bytes packed(count / rowSamples * rowBytes);
    for (std::size_t i = 0; i < count; ++i) {
        std::uint16_t sample = samples[i];
        if (encoding.bits > 8) {
            std::memcpy(&sample, &samples[2 * i], 2);
        }
        std::size_t place = i / rowSamples * rowBytes * 8 + i % rowSamples * encoding.bits;
        for (int bit = encoding.bits - 1; bit >= 0; --bit, ++place) {
            packed[place / 8] |= (sample >> bit & 1) << (7 - place % 8);
        }
    }
    return packed;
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
}

/// Cuts the pieces of an array into the rows that a file stores, in the machine's byte order.
class Rows {
public:
    Rows(const ImageSize& size, Encoding encoding, const Pieces& pieces)
        : rowSamples_(size.columns * size.colours), encoding_(encoding), pieces_(pieces) {}

    Bytes next() {
        const std::size_t rowBytes = rowSamples_ * encoding_.bytes();
        Bytes row;
        while (row.size() < rowBytes) {
            if (used_ == piece_.size()) {
                takePiece();
            }
            const auto part =
                std::span(piece_).subspan(used_, std::min(rowBytes - row.size(), piece_.size() - used_));
            row.insert(row.end(), part.begin(), part.end());
            used_ += part.size();
        }
        if (encoding_.bits % 8 != 0) {
            return packRows(row, rowSamples_, encoding_);
        }
        return row;
    }

private:
    void takePiece() {
        piece_ = Bytes(); // Its memory is free while the next one is computed.
        const std::optional<Values> values = pieces_();
        if (!values) {
            throw std::logic_error("the pieces of an image end before its last row");
        }
        piece_ = encode(*values, encoding_);
        used_ = 0;
    }

    std::size_t rowSamples_;
    Encoding encoding_;
    const Pieces& pieces_;
    Bytes piece_;
    std::size_t used_ = 0;
};

/// Sets all the tags of a page, given its number.
using TagSetter = std::function<void(std::int64_t)>;

void writePageByPage(const TiffFile& file, const ImageSize& size, Rows& rows, const TagSetter& setTags) {
    for (std::int64_t page = 0; page < size.pages; ++page) {
        setTags(page);
        for (std::int64_t row = 0; row < size.rows; ++row) {
            file.check(TIFFWriteScanline(file.get(), rows.next().data(), row, 0) == 1);
        }
        file.check(TIFFWriteDirectory(file.get()) == 1);
    }
}

/// Of a file with its own description, ImageJ reads only the first directory, and takes the samples of all
/// pages to follow each other. So no directory may lie between them.
void writeDirectoriesFirst(const TiffFile& file, const ImageSize& size, Encoding encoding, Rows& rows,
                           const TagSetter& setTags) {
    TIFF* const tiff = file.get();
    for (std::int64_t page = 0; page < size.pages; ++page) {
        setTags(page);
        file.setTag(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(size.rows));
        file.check(TIFFDeferStrileArrayWriting(tiff) == 1 && TIFFWriteCheck(tiff, 0, "gpuconv") == 1 &&
                   TIFFWriteDirectory(tiff) == 1);
    }
    for (std::int64_t page = 0; page < size.pages; ++page) {
        file.check((page == 0 ? TIFFSetDirectory(tiff, 0) : TIFFReadDirectory(tiff)) == 1);

        // Each raw write adds to the strip. `TIFFWriteScanline` would lose a page of a single row here.
        for (std::int64_t row = 0; row < size.rows; ++row) {
            Bytes samples = rows.next();
            if (TIFFIsByteSwapped(tiff) != 0 && encoding.bits % 8 == 0) {
                swapByteOrder(samples, encoding.bytes());
            }
            file.check(TIFFWriteRawStrip(tiff, 0, samples.data(), std::ssize(samples)) ==
                       std::ssize(samples));
        }
        file.check(TIFFForceStrileArrayWriting(tiff) == 1);
    }
}

} // namespace

ArrayInfo fitToTiff(ArrayInfo result) {
    const Shape& shape = result.shape;
    if (result.medium != Medium::Image) {
        result.hasChannels = shape.size() > 3 || (shape.size() == 3 && shape.back() <= 4);
    }
    const ImageSize size = imageSizeOf(result);
    if ((result.signalRank() > 3 && !result.image.stack.isHyperstack()) ||
        size.colours > std::numeric_limits<std::uint16_t>::max() ||
        std::max(size.rows, size.columns) > std::numeric_limits<std::uint32_t>::max()) {
        refuse(
            "the result is {}, but TIFF holds pages by rows by columns by at most 65535 colours; write .npy",
            formatShape(shape));
    }
    result.encoding = encodingFor(result);
    if (!result.image.colours) {
        result.image.colours = guessColours(size.colours, result.encoding);
    }
    result.medium = Medium::Image;
    return result;
}

void writeTiff(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path) {
    const ImageSize size = imageSizeOf(info);
    const ColourModel colours = info.image.colours.value_or(guessColours(size.colours, info.encoding));
    const std::string description = describeStack(info);

    // Classic TIFF has 32-bit offsets. A page's other tags take under 1 KiB, and a row at most 8 bytes of
    // them.
    std::int64_t fileBytes = productOf(info.shape) * static_cast<std::int64_t>(info.encoding.bytes()) +
                             std::ssize(description) +
                             size.pages * (1024 + 8 * size.rows + 8 * size.colours +
                                           std::ssize(colours.profile) + 2 * std::ssize(colours.lookUpTable));
    for (const TiffField& field : info.image.privateTags.fields) {
        fileBytes += std::ssize(field.data);
    }
    const bool isBig = fileBytes > std::numeric_limits<std::uint32_t>::max();

    // The c keeps libtiff from cutting a page of one strip into several, when it reads its directory back.
    const std::string mode =
        fmt::format("w{}{}c", info.image.privateTags.isBigEndian ? "b" : "l", isBig ? "8" : "");
    const TiffFile file(path, mode.c_str(), "libtiff failed");

    const auto setTags = [&](std::int64_t page) {
        setPageTags(file, size, info.encoding);
        setColourTags(file, colours, info.encoding);
        setTraitTags(file, info.image, size, page == 0);
        if (page == 0 && !description.empty()) {
            file.setTag(TIFFTAG_IMAGEDESCRIPTION, description.c_str());
        }
    };
    Rows rows(size, info.encoding, pieces);
    if (info.image.stack.dialect == Stack::Dialect::ImageJ) {
        writeDirectoriesFirst(file, size, info.encoding, rows, setTags);
    } else {
        writePageByPage(file, size, rows, setTags);
    }
}

} // namespace gpuconv::cli
