#include "files/png.hpp"

#include "files/file.hpp"
#include "files/image_size.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>

namespace gpuconv::cli {
namespace {

/// Deflate spends at least two bits on a run of 258 bytes.
constexpr std::int64_t bestDeflation = 1032;

/// libpng's state for one file.
class Codec {
public:
    enum class Direction { Read, Write };

    explicit Codec(Direction direction) : direction_(direction) {
        const auto create = direction == Direction::Read ? png_create_read_struct : png_create_write_struct;
        png_ = create(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) {
            destroy();
            throw std::bad_alloc();
        }
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }

    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { destroy(); }

    /// Runs calls to libpng. An error jumps out of `calls`, so it must hold nothing with a destructor.
    template <class Calls>
    void run(const Calls& calls) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            refuse("{}", error_);
        }
        calls(png_, info_);
    }

private:
    static void onError(png_structp png, png_const_charp message) {
        static_cast<Codec*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }

    void destroy() {
        if (direction_ == Direction::Read) {
            png_destroy_read_struct(&png_, &info_, nullptr);
        } else {
            png_destroy_write_struct(&png_, &info_);
        }
    }

    Direction direction_;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
    std::string error_;
};

void readFromSpan(png_structp png, png_bytep target, std::size_t count) {
    auto& rest = *static_cast<std::span<const std::uint8_t>*>(png_get_io_ptr(png));
    if (count > rest.size()) {
        png_error(png, "the file is truncated");
    }
    std::ranges::copy(rest.first(count), target);
    rest = rest.subspan(count);
}

void appendToBytes(png_structp png, png_bytep source, std::size_t count) {
    auto& bytes = *static_cast<Bytes*>(png_get_io_ptr(png));
    bytes.insert(bytes.end(), source, source + count);
}

/// In memory each sample has whole bytes, in the machine's order, and keeps its value.
void useNativeSamples(png_structp png) {
    png_set_packing(png);
    if constexpr (std::endian::native == std::endian::little) {
        png_set_swap(png);
    }
}

Encoding pngEncodingFor(const ArrayInfo& result) {
    const int bits = result.encoding.bits;
    if (result.medium == Medium::Sound || !result.encoding.isInteger() || bits > 16) {
        return {NumberKind::Unsigned, 8};
    }
    const auto depth = static_cast<int>(std::bit_ceil(static_cast<unsigned>(bits)));
    return {NumberKind::Unsigned, result.channels() > 1 ? std::max(depth, 8) : depth};
}

} // namespace

Array readPng(const std::filesystem::path& path) {
    InputFile file(path);
    const Bytes contents = file.read(file.remaining(), "its size");
    std::span<const std::uint8_t> rest = contents;

    Codec codec(Codec::Direction::Read);
    ImageSize size;
    Encoding encoding{NumberKind::Unsigned};
    std::int64_t packedRowBytes = 0;
    codec.run([&](png_structp png, png_infop info) {
        png_set_read_fn(png, &rest, readFromSpan);
        png_read_info(png, info);
        size = {.rows = png_get_image_height(png, info), .columns = png_get_image_width(png, info)};
        packedRowBytes = static_cast<std::int64_t>(png_get_rowbytes(png, info));
    });
    if (productOf({size.rows, packedRowBytes}) / bestDeflation > std::ssize(contents)) {
        refuse("the file is truncated: the header promises {} x {} pixels, more than {} bytes can hold",
               size.rows, size.columns, contents.size());
    }

    int passes = 0;
    codec.run([&](png_structp png, png_infop info) {
        encoding.bits = png_get_bit_depth(png, info);
        if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
            png_set_palette_to_rgb(png);
            encoding.bits = 8;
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
    codec.run([](png_structp png, png_infop) { png_read_end(png, nullptr); });
    return {imageInfo(size, encoding), decode(samples, encoding)};
}

ArrayInfo fitToPng(ArrayInfo result) {
    if (result.medium != Medium::Image) {
        result.hasChannels = result.shape.size() > 2;
    }
    const ImageSize size = imageSizeOf(result);
    if (result.signalRank() > 3 || size.pages > 1 || size.colours > 4 ||
        std::max(size.rows, size.columns) > PNG_UINT_31_MAX) {
        refuse("the result is {}, but PNG holds one page of rows by columns by at most 4 colours; write .tif "
               "or .npy",
               formatShape(result.shape));
    }
    result.encoding = pngEncodingFor(result);
    result.medium = Medium::Image;
    return result;
}

void writePng(const Array& array, const std::filesystem::path& path) {
    constexpr std::array colourTypes{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                     PNG_COLOR_TYPE_RGB_ALPHA};
    const ImageSize size = imageSizeOf(array.info);
    const Bytes samples = encode(array.values, array.info.encoding);
    const std::size_t rowBytes = samples.size() / size.rows;

    Bytes contents;
    Codec(Codec::Direction::Write).run([&](png_structp png, png_infop info) {
        png_set_write_fn(png, &contents, appendToBytes, [](png_structp) {});
        png_set_IHDR(png, info, size.columns, size.rows, array.info.encoding.bits,
                     colourTypes[size.colours - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                     PNG_FILTER_TYPE_DEFAULT);
        png_write_info(png, info);
        useNativeSamples(png);
        for (std::int64_t row = 0; row < size.rows; ++row) {
            png_write_row(png, &samples[row * rowBytes]);
        }
        png_write_end(png, nullptr);
    });
    writeFile(path, [&](std::ostream& stream) { stream << textOf(contents); });
}

} // namespace gpuconv::cli
