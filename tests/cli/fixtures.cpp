#include "cli/fixtures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sndfile.hh>
#include <tiffio.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <random>

namespace gpuconv::cli::test {
namespace {

constexpr int tileSide = 16;

template <class T>
std::string field(std::size_t value, std::endian order = std::endian::little) {
    return bytesOf<T>({static_cast<double>(value)}, order);
}

/// Integers of any depth, from the top bit down, padded to a whole byte.
std::string packBits(const Numbers& samples, int bits) {
    std::string packed((samples.size() * bits + 7) / 8, '\0');
    for (std::size_t bit = 0; bit < samples.size() * bits; ++bit) {
        const auto set = static_cast<unsigned>(samples[bit / bits]) >> (bits - 1 - bit % bits) & 1;
        packed[bit / 8] = static_cast<char>(packed[bit / 8] | set << (7 - bit % 8));
    }
    return packed;
}

/// The unfiltered rows of each pass. Rows past the end of `samples` are left out.
std::string pngRows(const PngFormat& format, const Numbers& samples) {
    struct Pass {
        int row, column, rowStep, columnStep;
    };
    const std::vector<Pass> adam7{{0, 0, 8, 8}, {0, 4, 8, 8}, {4, 0, 8, 4}, {0, 2, 4, 4},
                                  {2, 0, 4, 2}, {0, 1, 2, 2}, {1, 0, 2, 1}};
    const int colours = std::array{1, 0, 3, 1, 2, 0, 4}[format.colourType];
    const auto rows = static_cast<int>(samples.size() / colours / format.columns);

    std::string data;
    for (const Pass& pass : format.interlaced ? adam7 : std::vector<Pass>{{0, 0, 1, 1}}) {
        for (int row = pass.row; row < rows && pass.column < format.columns; row += pass.rowStep) {
            Numbers line;
            for (int column = pass.column; column < format.columns; column += pass.columnStep) {
                const auto pixel = samples.begin() + (row * format.columns + column) * colours;
                line.insert(line.end(), pixel, pixel + colours);
            }
            data += '\0' + packBits(line, format.bits);
        }
    }
    return data;
}

std::string tiffRow(const TiffFormat& format, const Numbers& samples) {
    constexpr std::endian order = std::endian::native;
    if (format.sampleFormat == SAMPLEFORMAT_IEEEFP) {
        return format.bits == 32 ? bytesOf<float>(samples, order) : bytesOf<double>(samples, order);
    }
    if (format.sampleFormat == SAMPLEFORMAT_INT) {
        return format.bits == 16 ? bytesOf<std::int16_t>(samples, order)
                                 : bytesOf<std::int32_t>(samples, order);
    }
    if (format.bits == 32) {
        return bytesOf<std::uint32_t>(samples, order);
    }
    return format.bits == 16 ? bytesOf<std::uint16_t>(samples, order) : packBits(samples, format.bits);
}

void setTiffTags(TIFF* tiff, const TiffFormat& format) {
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE, format.preview ? FILETYPE_REDUCEDIMAGE : 0);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, format.rows);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, format.columns);
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, format.colours);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, format.bits);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format.sampleFormat);
    TIFFSetField(tiff, TIFFTAG_COMPRESSION, format.compression);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, format.photometric);
    TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, format.planar ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG);
    if (format.tiled) {
        TIFFSetField(tiff, TIFFTAG_TILELENGTH, tileSide);
        TIFFSetField(tiff, TIFFTAG_TILEWIDTH, tileSide);
    } else {
        TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, tileSide);
    }
    if (!format.extraSamples.empty()) {
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, static_cast<int>(format.extraSamples.size()),
                     format.extraSamples.data());
    }
    if (format.moreTags) {
        format.moreTags(tiff);
    }
    if (format.compression == COMPRESSION_JPEG) {
        TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
    if (format.photometric == PHOTOMETRIC_PALETTE) {
        std::array<std::array<std::uint16_t, 256>, 3> palette{};
        for (int i = 0; i < 256; ++i) {
            palette[0][i] = format.paletteScale * i;
            palette[1][i] = format.paletteScale * (255 - i);
            palette[2][i] = format.paletteScale * 7;
        }
        TIFFSetField(tiff, TIFFTAG_COLORMAP, palette[0].data(), palette[1].data(), palette[2].data());
    }
}

/// One strip or tile, with the colours from `plane` on that it holds.
std::string tiffBlock(const TiffFormat& format, const double* page, int top, int left, int plane) {
    const int rows = format.tiled ? tileSide : std::min(tileSide, format.rows - top);
    const int columns = format.tiled ? tileSide : format.columns;
    const int colours = format.planar ? 1 : format.colours;

    std::string block;
    for (int row = top; row < top + rows; ++row) {
        Numbers line(static_cast<std::size_t>(columns) * colours);
        for (int column = 0; row < format.rows && column < std::min(columns, format.columns - left);
             ++column) {
            std::copy_n(page + (row * format.columns + left + column) * format.colours + plane, colours,
                        &line[column * colours]);
        }
        block += tiffRow(format, line);
    }
    return block;
}

void writeTiffPage(TIFF* tiff, const TiffFormat& format, const double* page) {
    setTiffTags(tiff, format);
    const auto write = format.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
    std::uint32_t index = 0;
    for (int plane = 0; plane < (format.planar ? format.colours : 1); ++plane) {
        for (int top = 0; top < format.rows; top += tileSide) {
            for (int left = 0; left < (format.tiled ? format.columns : 1); left += tileSide) {
                std::string block = tiffBlock(format, page, top, left, plane);
                write(tiff, index++, block.data(), std::ssize(block));
            }
        }
    }
    TIFFWriteDirectory(tiff);
}

} // namespace

Numbers scrambled(std::int64_t count, std::int64_t limit) {
    std::minstd_rand random(count);
    Numbers numbers(count);
    std::ranges::generate(numbers, [&] { return static_cast<double>((random() >> 3) % limit); });
    return numbers;
}

std::int64_t sourceOf(std::int64_t index, std::int64_t extent, Boundary boundary) {
    if (index >= 0 && index < extent) {
        return index;
    }
    const std::int64_t edge = index < 0 ? 0 : extent - 1;
    const std::int64_t inwards = index < 0 ? 1 : -1;
    const std::int64_t distance = std::abs(index - edge);
    switch (boundary) {
        case Boundary::Wrap: return index + inwards * extent;
        case Boundary::Nearest: return edge;
        case Boundary::Reflect: return edge + inwards * (distance - 1);
        case Boundary::Mirror: return edge + inwards * distance;
        default: return -1;
    }
}

Numbers numbersOf(const Array& array) {
    return array.values.visit([](const auto& numbers) { return Numbers(numbers.begin(), numbers.end()); });
}

std::string npyFile(std::string_view dictionary, std::string_view data, int version) {
    const std::size_t length = dictionary.size() + 1;
    return fmt::format("\x93NUMPY{}{}{}\n{}", field<std::uint16_t>(version),
                       version == 1 ? field<std::uint16_t>(length) : field<std::uint32_t>(length), dictionary,
                       data);
}

std::string npyFile(std::string_view type, const Shape& shape, std::string_view data) {
    return npyFile(fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({},), }}", type,
                               fmt::join(shape, ", ")),
                   data);
}

std::string wavFile(const WavFormat& format, std::string_view data) {
    const auto word = [&](std::size_t value) { return field<std::uint16_t>(value, format.order); };
    const auto dword = [&](std::size_t value) { return field<std::uint32_t>(value, format.order); };
    const int frameBytes = format.channels * format.bits / 8;

    // The chunk of odd size is padded, as RIFF demands.
    const std::string body = "WAVEfmt " + dword(16) + word(format.isFloat ? 3 : 1) + word(format.channels) +
                             dword(format.rate) + dword(format.rate * frameBytes) + word(frameBytes) +
                             word(format.bits) + "JUNK" + dword(3) + "abc" + '\0' + "data" +
                             dword(data.size()) + std::string(data);
    return (format.order == std::endian::little ? "RIFF" : "RIFX") + dword(body.size()) + body;
}

void saveWithSndfile(const std::string& path, int format, int channels, const Numbers& samples) {
    const std::vector<short> integers(samples.begin(), samples.end());
    SndfileHandle(path, SFM_WRITE, format, channels, 22050).write(integers.data(), std::ssize(integers));
}

std::string pngChunk(const std::string& name, const std::string& data) {
    const std::string body = name + data;
    const auto checksum = crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
    return field<std::uint32_t>(data.size(), std::endian::big) + body +
           field<std::uint32_t>(checksum, std::endian::big);
}

std::string deflated(const std::string& data) {
    uLongf size = compressBound(data.size());
    std::string result(size, '\0');
    compress(reinterpret_cast<Bytef*>(result.data()), &size, reinterpret_cast<const Bytef*>(data.data()),
             data.size());
    return result.substr(0, size);
}

std::string pngFile(const PngFormat& format, const Numbers& samples) {
    const std::string header =
        bytesOf<std::uint32_t>({1.0 * format.columns, 1.0 * format.rows}, std::endian::big) +
        bytesOf<std::uint8_t>(
            {1.0 * format.bits, 1.0 * format.colourType, 0, 0, format.interlaced ? 1.0 : 0.0});

    std::string file = "\x89PNG\r\n\x1a\n" + pngChunk("IHDR", header) + format.chunks;
    if (!format.palette.empty()) {
        file += pngChunk("PLTE", format.palette);
    }
    if (!format.transparency.empty()) {
        file += pngChunk("tRNS", format.transparency);
    }
    return file + pngChunk("IDAT", deflated(pngRows(format, samples))) + pngChunk("IEND", "");
}

void saveTiff(const std::string& path, const TiffFormat& format, const Numbers& samples) {
    const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(TIFFOpen(path.c_str(), format.mode), TIFFClose);
    if (format.parentType) {
        const std::uint64_t offset = 0;
        const double grey = 128;
        TIFFSetField(tiff.get(), TIFFTAG_SUBIFD, 1, &offset);
        writeTiffPage(tiff.get(), {.preview = format.parentType == FILETYPE_REDUCEDIMAGE}, &grey);
    }
    if (!format.description.empty()) {
        TIFFSetField(tiff.get(), TIFFTAG_IMAGEDESCRIPTION, format.description.c_str());
    }
    for (int page = 0; page < format.pages; ++page) {
        writeTiffPage(tiff.get(), format, &samples[page * samples.size() / format.pages]);
    }
}

void setPrivateTag(TIFF* tiff, std::uint32_t tag, const Numbers& numbers) {
    static std::string name = "test";
    const TIFFFieldInfo definition{tag, TIFF_VARIABLE2, TIFF_VARIABLE2, TIFF_DOUBLE, FIELD_CUSTOM, 1,
                                   1,   name.data()};
    TIFFMergeFieldInfo(tiff, &definition, 1);
    TIFFSetField(tiff, tag, static_cast<std::uint32_t>(numbers.size()), numbers.data());
}

std::string tiffOfOneDirectory(int rows, int columns, const std::string& description, std::endian order) {
    const auto word = [&](std::size_t value) { return field<std::uint16_t>(value, order); };
    const auto dword = [&](std::size_t value) { return field<std::uint32_t>(value, order); };
    const auto entry = [&](int tag, std::size_t value) {
        return word(tag) + word(TIFF_LONG) + dword(1) + dword(value);
    };
    constexpr std::size_t entries = 7;
    constexpr std::size_t textOffset = 8 + 2 + 12 * entries + 4;

    return (order == std::endian::little ? "II" : "MM") + word(42) + dword(8) + word(entries) +
           entry(TIFFTAG_IMAGEWIDTH, columns) + entry(TIFFTAG_IMAGELENGTH, rows) +
           entry(TIFFTAG_BITSPERSAMPLE, 16) + entry(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) +
           word(TIFFTAG_IMAGEDESCRIPTION) + word(TIFF_ASCII) + dword(description.size() + 1) +
           dword(textOffset) + entry(TIFFTAG_STRIPOFFSETS, textOffset + description.size() + 1) +
           entry(TIFFTAG_STRIPBYTECOUNTS, 2 * rows * columns) + dword(0) + description + '\0';
}

} // namespace gpuconv::cli::test
