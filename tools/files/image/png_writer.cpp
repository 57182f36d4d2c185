#include "files/image/png.hpp"

#include "files/file.hpp"
#include "files/image/exif.hpp"
#include "files/image/image_size.hpp"
#include "files/image/png_codec.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuconv::cli {
namespace {

void appendToBytes(png_structp png, png_bytep source, std::size_t count) {
    auto& bytes = *static_cast<Bytes*>(png_get_io_ptr(png));
    bytes.insert(bytes.end(), source, source + count);
}

Encoding pngEncodingFor(const ArrayInfo& result) {
    const int bits = result.encoding.bits;
    if (result.medium == Medium::Sound || !result.encoding.isInteger() || bits > 16) {
        return {NumberKind::Unsigned, 8};
    }
    const auto depth = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits)));
    return {NumberKind::Unsigned, result.channels() > 1 ? std::max(depth, 8) : depth};
}

/// In PNG the last of two or four samples is always alpha, and the colours are never multiplied by it.
void fitColoursToPng(ColourModel& colours, std::int64_t channels) {
    const bool hasAlpha = channels % 2 == 0;
    if (colours.alphaIndex() != (hasAlpha ? std::optional(channels - 1) : std::nullopt)) {
        refuse(
            "PNG takes the last of 2 or 4 samples for alpha, and no other, which is not what the {} samples "
            "of this image mean; write .tif or .npy",
            channels);
    }
    if (colours.isRgb != (channels > 2)) {
        colours = {.isRgb = true, .opaque = colours.opaque};
    }
    colours.extras.assign(hasAlpha ? 1 : 0, ExtraSample::Alpha);
}

/// PNG counts whole pixels per metre. Without a unit only the ratio of the two counts matters.
void setResolution(png_structp png, png_infop info, const Resolution& resolution) {
    const bool hasUnit = resolution.unit != Resolution::Unit::None;
    double scale = resolution.unit == Resolution::Unit::Inch ? 1 / 0.0254 : 100;
    if (!hasUnit) {
        const bool isWhole =
            std::rint(resolution.x) == resolution.x && std::rint(resolution.y) == resolution.y;
        scale = isWhole ? 1 : 1e6 / std::max(resolution.x, resolution.y);
    }
    const double x = std::rint(resolution.x * scale);
    const double y = std::rint(resolution.y * scale);
    if (std::min(x, y) >= 1 && std::max(x, y) <= PNG_UINT_31_MAX) {
        png_set_pHYs(png, info, static_cast<png_uint_32>(x), static_cast<png_uint_32>(y),
                     hasUnit ? PNG_RESOLUTION_METER : PNG_RESOLUTION_UNKNOWN);
    }
}

} // namespace

ArrayInfo fitToPng(ArrayInfo result) {
    if (result.medium != Medium::Image) {
        result.hasChannels = result.shape.size() > 2;
    }
    const ImageSize size = imageSizeOf(result);
    if (size.pages > 1 || size.colours > 4 || std::max(size.rows, size.columns) > PNG_UINT_31_MAX) {
        refuse("the result is {}, but PNG holds one page of rows by columns by at most 4 colours; write .tif "
               "or .npy",
               formatShape(result.shape));
    }
    if (result.image.colours) {
        fitColoursToPng(*result.image.colours, size.colours);
    }
    result.encoding = pngEncodingFor(result);
    result.medium = Medium::Image;
    return result;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): it shares its signature with the TIFF writer
void writePng(const ArrayInfo& info, Bytes samples, const std::filesystem::path& path) {
    constexpr std::array colourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGB_ALPHA};
    const ImageSize size = imageSizeOf(info);
    const std::size_t rowBytes = samples.size() / size.rows;

    const ColourModel colours = info.image.colours.value_or(ColourModel{});
    const bool setsProfile = !colours.profile.empty() && colours.pngChunks.empty();
    std::vector<PngChunk> chunks = colours.pngChunks;
    if (info.image.orientation != 1) {
        chunks.push_back({"eXIf", exifWithOrientation(info.image.orientation)});
    }

    Bytes contents;
    PngCodec(PngCodec::Direction::Write).run([&](png_structp png, png_infop header) {
        png_set_write_fn(png, &contents, appendToBytes, [](png_structp) {});
        png_set_IHDR(png, header, size.columns, size.rows, info.encoding.bits, colourTypes[size.colours - 1],
                     PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        if (info.image.resolution) {
            setResolution(png, header, *info.image.resolution);
        }
        if (setsProfile) {
            // libpng leaves out a profile that is damaged, and would otherwise fail on it.
            png_set_benign_errors(png, 1);
            png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
            png_set_iCCP(png, header, "ICC profile", 0, colours.profile.data(), colours.profile.size());
        }
        png_write_info(png, header);
        for (const PngChunk& chunk : chunks) {
            png_write_chunk(png, reinterpret_cast<png_const_bytep>(chunk.name.c_str()), chunk.data.data(),
                            chunk.data.size());
        }
        useNativeSamples(png);
        for (std::int64_t row = 0; row < size.rows; ++row) {
            png_write_row(png, &samples[row * rowBytes]);
        }
        png_write_end(png, nullptr);
    });
    writeFile(path, [&](std::ostream& stream) { stream << textOf(contents); });
}

} // namespace gpuconv::cli
