#include "files/image/tiff_page.hpp"

#include "files/file.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace gpuconv::cli {
namespace {

/// More than any of TIFF's codecs reaches on one row or one tile. Zstandard is the best, at about 2^15.
constexpr std::int64_t bestCompression = 1 << 16;

Encoding encodingOf(const TiffFile& file) {
    const int bits = file.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const int format = file.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const bool isWord = bits == 16 || bits == 32 || bits == 64;

    if (format == SAMPLEFORMAT_IEEEFP && isWord) {
        return {NumberKind::Float, bits};
    }
    if (format == SAMPLEFORMAT_INT && (isWord || bits == 8)) {
        return {NumberKind::Signed, bits};
    }
    if ((format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID) &&
        (isWord || (bits >= 1 && bits < 16))) {
        return {NumberKind::Unsigned, bits};
    }
    refuse("its samples have {} bits in format {}; real integers and floats of up to 16, of 32 or of 64 bits "
           "are supported",
           bits, format);
}

void requireStripsInFile(const TiffFile& file, std::int64_t fileBytes) {
    TIFF* const tiff = file.get();
    const auto saturated = [](std::uint64_t count) {
        return static_cast<std::int64_t>(
            std::min<std::uint64_t>(count, std::numeric_limits<std::int64_t>::max()));
    };
    const std::uint32_t strips = TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (std::uint32_t strip = 0; strip < strips; ++strip) {
        const std::int64_t offset = saturated(TIFFGetStrileOffset(tiff, strip));
        const std::int64_t bytes = saturated(TIFFGetStrileByteCount(tiff, strip));
        if (bytes == 0) {
            refuse("the file is truncated or damaged: strip or tile {} of {} has no data", strip + 1, strips);
        }
        requireBytes(bytes, fileBytes - std::min(offset, fileBytes), "a strip or tile");
    }
}

/// A page is decoded in blocks: tiles, or else single rows. A block has all colours, or one if they are
/// planar.
class BlockReader {
public:
    BlockReader(const TiffFile& file, const ImageSize& page, Encoding encoding)
        : file_(file), encoding_(encoding), isTiled_(TIFFIsTiled(file.get()) != 0) {
        const bool isPlanar = file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        size_.rows = isTiled_ ? file.tag<std::uint32_t>(TIFFTAG_TILELENGTH) : 1;
        size_.columns = isTiled_ ? file.tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.columns;
        size_.colours = isPlanar ? 1 : page.colours;
        packedRowBytes_ = (size_.columns * size_.colours * encoding.bits + 7) / 8;
        file.check(packedBytes() == (isTiled_ ? TIFFTileSize(file.get()) : TIFFScanlineSize(file.get())));
    }

    const ImageSize& size() const { return size_; }

    std::int64_t packedBytes() const { return productOf({size_.rows, packedRowBytes_}); }

    /// The block that starts at this sample.
    Bytes read(std::int64_t row, std::int64_t column, std::int64_t colour) const {
        Bytes packed(static_cast<std::size_t>(packedBytes()));
        file_.check(isTiled_ ? TIFFReadTile(file_.get(), packed.data(), column, row, 0, colour) >= 0
                             : TIFFReadScanline(file_.get(), packed.data(), row, colour) >= 0);
        if (encoding_.bits % 8 == 0) {
            return packed;
        }
        return encoding_.bits < 8 ? unpack<std::uint8_t>(packed) : unpack<std::uint16_t>(packed);
    }

private:
    /// Samples follow each other from the top bit down, and each row starts on a byte.
    template <class Sample>
    Bytes unpack(const Bytes& packed) const {
        const std::int64_t rowSamples = size_.columns * size_.colours;
        Bytes samples(size_.rows * rowSamples * sizeof(Sample));
        for (std::int64_t i = 0; i < size_.rows * rowSamples; ++i) {
            const std::int64_t first = i / rowSamples * packedRowBytes_ * 8 + i % rowSamples * encoding_.bits;
            Sample sample = 0;
            for (std::int64_t bit = first; bit < first + encoding_.bits; ++bit) {
                sample = sample << 1 | (packed[bit / 8] >> (7 - bit % 8) & 1);
            }
            std::memcpy(&samples[i * sizeof(Sample)], &sample, sizeof(Sample));
        }
        return samples;
    }

    const TiffFile& file_;
    Encoding encoding_;
    bool isTiled_;
    ImageSize size_;
    std::int64_t packedRowBytes_ = 0;
};

struct Corner {
    std::int64_t row;
    std::int64_t column;
    std::int64_t colour;
};

/// Tiles at the right and the bottom reach past the page.
void paste(const Bytes& block, const ImageSize& blockSize, Corner corner, TiffPage& page) {
    const std::int64_t rows = std::min(blockSize.rows, page.size.rows - corner.row);
    const std::int64_t columns = std::min(blockSize.columns, page.size.columns - corner.column);
    const std::size_t sampleBytes = page.encoding.bytes();
    const std::size_t pixelBytes = blockSize.colours * sampleBytes;

    for (std::int64_t row = 0; row < rows; ++row) {
        for (std::int64_t column = 0; column < columns; ++column) {
            const std::int64_t pixel = (corner.row + row) * page.size.columns + corner.column + column;
            std::copy_n(&block[(row * blockSize.columns + column) * pixelBytes], pixelBytes,
                        &page.samples[(pixel * page.size.colours + corner.colour) * sampleBytes]);
        }
    }
}

} // namespace

TiffPage pageWithoutSamples(const TiffFile& file) {
    return {.size = {.rows = file.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH),
                     .columns = file.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                     .colours = file.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)},
            .encoding = encodingOf(file)};
}

TiffPage inspectPage(const TiffFile& file, std::int64_t fileBytes) {
    TiffPage page = pageWithoutSamples(file);
    const ImageSize& size = page.size;
    requireStripsInFile(file, fileBytes);

    const BlockReader reader(file, size, page.encoding);
    const bool isCompressed = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE;
    if (reader.packedBytes() / (isCompressed ? bestCompression : 1) > fileBytes) {
        refuse("the file is truncated: the header promises {} x {} pixels, more than {} bytes can hold",
               size.rows, size.columns, fileBytes);
    }
    return page;
}

std::int64_t rowsPerBand(const TiffFile& file) {
    if (TIFFIsTiled(file.get()) != 0) {
        return file.tag<std::uint32_t>(TIFFTAG_TILELENGTH);
    }
    constexpr std::int64_t leastBandBytes = 1 << 14;
    const std::int64_t rowsPerStrip = std::max(file.tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1U);
    const std::int64_t stripBytes = std::max<std::int64_t>(TIFFStripSize(file.get()), 1);
    return rowsPerStrip * divideRoundingUp(leastBandBytes, stripBytes);
}

TiffPage readStoredBand(const TiffFile& file, std::int64_t firstRow) {
    TiffPage page = pageWithoutSamples(file);
    const BlockReader reader(file, page.size, page.encoding);
    page.size.rows = std::min(rowsPerBand(file), page.size.rows - firstRow);
    const ImageSize& size = page.size;

    // The band grows as blocks arrive, so that a file that ends early costs little memory.
    const ImageSize& block = reader.size();
    const auto rowBytes = size.columns * size.colours * page.encoding.bytes();
    for (std::int64_t colour = 0; colour < size.colours; colour += block.colours) {
        for (std::int64_t row = 0; row < size.rows; row += block.rows) {
            std::vector<Bytes> blocks;
            for (std::int64_t column = 0; column < size.columns; column += block.columns) {
                blocks.push_back(reader.read(firstRow + row, column, colour));
            }
            page.samples.resize(
                std::max(page.samples.size(), std::min(row + block.rows, size.rows) * rowBytes));
            for (std::int64_t i = 0; i < std::ssize(blocks); ++i) {
                paste(blocks[i], block, {row, i * block.columns, colour}, page);
            }
        }
    }
    return page;
}

} // namespace gpuconv::cli
