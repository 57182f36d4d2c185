#include "files/tiff.hpp"

#include "files/file.hpp"
#include "files/tiff_page.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuconv::cli {
namespace {

/// Turns "zero is white" into "zero is black". Further colours are alpha, and stay.
void invertGrey(TiffPage& page) {
    const double white = std::ldexp(1.0, page.encoding.bits) - 1;
    Values values = decode(page.samples, page.encoding);
    values.visit([&]<class Real>(std::vector<Real>& samples) {
        for (std::size_t i = 0; i < samples.size(); i += page.size.colours) {
            samples[i] = static_cast<Real>(white - samples[i]);
        }
    });
    page.samples = encode(values, page.encoding);
}

/// A palette has 16-bit entries that stand for 8-bit colours, in their upper bytes.
void lookUpPalette(const TiffFile& file, TiffPage& page) {
    std::array<const std::uint16_t*, 3> palette{};
    file.check(TIFFGetField(file.get(), TIFFTAG_COLORMAP, palette.data(), &palette[1], &palette[2]) == 1);

    Bytes colours;
    decode(page.samples, page.encoding).visit([&](const auto& indices) {
        for (const auto index : indices) {
            for (const std::uint16_t* entries : palette) {
                colours.push_back(entries[static_cast<std::size_t>(index)] >> 8);
            }
        }
    });
    page.size.colours = 3;
    page.encoding.bits = 8;
    page.samples = std::move(colours);
}

TiffPage readPage(const TiffFile& file, std::int64_t fileBytes) {
    const int compression = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (TIFFIsCODECConfigured(compression) == 0) {
        refuse("it uses compression scheme {}, which this libtiff lacks", compression);
    }
    int photometric = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG) {
        file.setTag(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        photometric = PHOTOMETRIC_RGB;
    }
    if (photometric > PHOTOMETRIC_PALETTE) {
        refuse(
            "its colours are not grey, RGB or a palette (photometric interpretation {}); convert it to RGB",
            photometric);
    }
    if (const auto depth = file.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1); depth > 1) {
        refuse("it is a volume of depth {} in one page; save it as a stack of pages", depth);
    }

    TiffPage page = readStoredPage(file, fileBytes);
    const bool isUnsigned = page.encoding.kind == NumberKind::Unsigned;
    if (photometric == PHOTOMETRIC_MINISWHITE && isUnsigned && page.encoding.bits <= 32) {
        invertGrey(page);
    }
    if (photometric == PHOTOMETRIC_PALETTE) {
        if (!isUnsigned || page.encoding.bits > 16 || page.size.colours != 1) {
            refuse("it has a palette, but its pixels are not single indices; convert it to RGB");
        }
        lookUpPalette(file, page);
    }
    return page;
}

/// A directory is a count, its entries, and the offset of the next. Where a file ends inside that offset,
/// libtiff takes the page for the last one.
void requireWholeDirectory(const TiffFile& file, const std::filesystem::path& path) {
    const bool isBig = TIFFIsBigTIFF(file.get()) != 0;
    InputFile bytes(path);
    bytes.skip(static_cast<std::int64_t>(TIFFCurrentDirOffset(file.get())), "a directory");
    Bytes count = bytes.read(isBig ? 8 : 2, "a directory");
    if (TIFFIsBigEndian(file.get()) != 0) {
        std::ranges::reverse(count);
    }
    bytes.skip(littleEndian(count) * (isBig ? 20 : 12) + (isBig ? 8 : 4), "a directory");
}

std::string describe(const TiffPage& page) {
    return fmt::format("{} of {}-bit {}", formatShape(imageInfo(page.size, page.encoding).shape),
                       page.encoding.bits, page.encoding.isInteger() ? "integers" : "floats");
}

} // namespace

Array readTiff(const std::filesystem::path& path) {
    const auto fileBytes = static_cast<std::int64_t>(std::filesystem::file_size(path));
    const TiffFile file(path, "r", "it is truncated, damaged or not a TIFF file");

    TiffPage stack = readPage(file, fileBytes);
    ImageSize size = stack.size;
    while (TIFFLastDirectory(file.get()) == 0) {
        file.check(TIFFReadDirectory(file.get()) == 1);
        if ((file.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0) {
            continue;
        }
        const TiffPage page = readPage(file, fileBytes);
        ++size.pages;
        if (page.size != stack.size || page.encoding != stack.encoding) {
            refuse("its pages do not make a stack: page 1 is {}, but page {} is {}", describe(stack),
                   size.pages, describe(page));
        }
        stack.samples.insert(stack.samples.end(), page.samples.begin(), page.samples.end());
    }
    requireWholeDirectory(file, path);
    return {imageInfo(size, stack.encoding), decode(stack.samples, stack.encoding)};
}

} // namespace gpuconv::cli
