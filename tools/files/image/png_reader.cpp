#include "files/image/png.hpp"

#include "files/file.hpp"
#include "files/image/exif.hpp"
#include "files/image/image_size.hpp"
#include "files/image/png_codec.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

/// Deflate spends at least two bits on a run of 258 bytes.
constexpr std::int64_t bestDeflation = 1032;

/// libpng hands these over as they are stored. All but the first three describe the colour space.
constexpr std::array rawChunkNames{"acTL", "fcTL", "eXIf", "iCCP", "sRGB", "gAMA", "cHRM", "cICP", "mDCV"};

using Unread = std::span<const std::uint8_t>;

void readFromSpan(png_structp png, png_bytep target, std::size_t count) {
    auto& rest = *static_cast<Unread*>(png_get_io_ptr(png));
    if (count > rest.size()) {
        png_error(png, "the file is truncated");
    }
    std::ranges::copy(rest.first(count), target);
    rest = rest.subspan(count);
}

/// libpng either unpacks a profile or hands its chunk over, so this reads the header a second time.
Bytes profileIn(Unread rest) {
    png_bytep profile = nullptr;
    png_uint_32 size = 0;
    PngCodec codec(PngCodec::Direction::Read);
    codec.run([&](png_structp png, png_infop info) {
        png_set_read_fn(png, &rest, readFromSpan);
        png_read_info(png, info);
        png_charp name = nullptr;
        int compression = 0;
        png_get_iCCP(png, info, &name, &compression, &profile, &size);
    });
    return {profile, profile + size};
}

std::span<const png_unknown_chunk> rawChunksOf(PngCodec& codec) {
    png_unknown_chunkp chunks = nullptr;
    int count = 0;
    codec.run([&](png_structp png, png_infop info) { count = png_get_unknown_chunks(png, info, &chunks); });
    return {chunks, static_cast<std::size_t>(count)};
}

std::string_view chunkNameOf(const png_unknown_chunk& chunk) {
    return textOf(std::span(chunk.name, 4));
}

/// `chunks` are those before the image. It is the animation's first frame if a frame's header is among them,
/// and otherwise only stands in for the animation.
void requireStill(std::span<const png_unknown_chunk> chunks) {
    const auto animation = std::ranges::find(chunks, "acTL", chunkNameOf);
    if (animation == chunks.end() || animation->size < 4) {
        return;
    }
    const std::int64_t frames = unsignedOf(std::span(animation->data, 4), std::endian::big);
    if (frames > 1 || std::ranges::find(chunks, "fcTL", chunkNameOf) == chunks.end()) {
        refuse("it is an animated PNG of {} frame{}, which libpng cannot read; save it as a TIFF stack",
               frames, frames == 1 ? "" : "s");
    }
}

std::optional<Resolution> pngResolutionOf(PngCodec& codec) {
    png_uint_32 x = 0;
    png_uint_32 y = 0;
    int unit = 0;
    codec.run([&](png_structp png, png_infop info) { png_get_pHYs(png, info, &x, &y, &unit); });
    if (x == 0 || y == 0) {
        return std::nullopt;
    }
    return unit == PNG_RESOLUTION_METER ? Resolution{x / 100.0, y / 100.0, Resolution::Unit::Centimetre}
                                        : Resolution{1.0 * x, 1.0 * y};
}

ImageTraits pngTraitsOf(PngCodec& codec, const ArrayInfo& info, Unread contents) {
    ImageTraits traits{.resolution = pngResolutionOf(codec)};
    ColourModel colours{.isRgb = info.channels() > 2, .opaque = info.encoding.integerRange().highest};
    if (info.channels() % 2 == 0) {
        colours.extras = {ExtraSample::Alpha};
    }
    for (const png_unknown_chunk& chunk : rawChunksOf(codec)) {
        const std::string_view name = chunkNameOf(chunk);
        const std::span data(chunk.data, chunk.size);
        if (name == "eXIf") {
            traits.orientation = exifOrientation(data);
        } else if (name != "acTL" && name != "fcTL") {
            colours.pngChunks.push_back({std::string(name), {data.begin(), data.end()}});
        }
    }
    colours.profile = profileIn(contents);
    traits.colours = std::move(colours);
    return traits;
}

} // namespace

Array readPng(const std::filesystem::path& path) {
    InputFile file(path);
    const Bytes contents = file.read(file.remaining(), "its size");
    Unread rest = contents;

    PngCodec codec(PngCodec::Direction::Read);
    ImageSize size;
    Encoding encoding{NumberKind::Unsigned};
    std::int64_t packedRowBytes = 0;
    codec.run([&](png_structp png, png_infop info) {
        for (const char* name : rawChunkNames) {
            png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, reinterpret_cast<png_const_bytep>(name),
                                        1);
        }
        png_set_read_fn(png, &rest, readFromSpan);
        png_read_info(png, info);
        size = {.rows = png_get_image_height(png, info), .columns = png_get_image_width(png, info)};
        packedRowBytes = static_cast<std::int64_t>(png_get_rowbytes(png, info));
    });
    requireStill(rawChunksOf(codec));
    if (productOf({size.rows, packedRowBytes}) / bestDeflation > std::ssize(contents)) {
        refuse("the file is truncated: the header promises {} x {} pixels, more than {} bytes can hold",
               size.rows, size.columns, contents.size());
    }

    int passes = 0;
    codec.run([&](png_structp png, png_infop info) {
        encoding.bits = png_get_bit_depth(png, info);
        if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE ||
            png_get_valid(png, info, PNG_INFO_tRNS) != 0) {
            png_set_expand(png);
            encoding.bits = std::max(encoding.bits, 8);
        }
        useNativeSamples(png);
        passes = png_set_interlace_handling(png);
        png_read_update_info(png, info);
        size.colours = png_get_channels(png, info);
    });

    // Rows are added as they arrive, so that a file that ends early costs little memory.
    const std::size_t rowBytes = size.columns * size.colours * encoding.bytes();
    Bytes samples;
    for (int pass = 0; pass < passes; ++pass) {
        for (std::int64_t row = 0; row < size.rows; ++row) {
            samples.resize(std::max(samples.size(), (row + 1) * rowBytes));
            codec.run(
                [&](png_structp png, png_infop) { png_read_row(png, &samples[row * rowBytes], nullptr); });
        }
    }
    codec.run(png_read_end);

    ArrayInfo info = imageInfo(size, encoding);
    info.image = pngTraitsOf(codec, info, contents);
    return {std::move(info), decode(samples, encoding)};
}

} // namespace gpuconv::cli
