#include "files/image/tiff_colours.hpp"

#include "support/refuse.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

/// In the order of `ExtraSample`.
constexpr std::array<std::uint16_t, 3> extraSampleCodes{EXTRASAMPLE_UNSPECIFIED, EXTRASAMPLE_UNASSALPHA,
                                                        EXTRASAMPLE_ASSOCALPHA};

int photometricOf(const TiffFile& file) {
    const int photometric = file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    const bool isJpeg = file.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
    return photometric == PHOTOMETRIC_YCBCR && isJpeg ? PHOTOMETRIC_RGB : photometric;
}

/// The tag describes the last samples of a pixel, and may leave out some before them.
std::vector<ExtraSample> extrasOf(const TiffFile& file, std::int64_t count) {
    std::uint16_t described = 0;
    const std::uint16_t* codes = nullptr;
    TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &described, &codes);

    std::vector<ExtraSample> extras(count, ExtraSample::Other);
    for (std::int64_t fromEnd = 1; fromEnd <= std::min<std::int64_t>(count, described); ++fromEnd) {
        const auto code = std::ranges::find(extraSampleCodes, codes[described - fromEnd]);
        if (code != extraSampleCodes.end()) {
            extras[count - fromEnd] = static_cast<ExtraSample>(code - extraSampleCodes.begin());
        }
    }
    return extras;
}

/// Only the first sample of a pixel is grey. Where it is multiplied by alpha, so is white.
void invertGrey(TiffPage& page, const ColourModel& colours) {
    const std::int64_t alpha = colours.isPremultiplied() ? colours.alphaIndex().value_or(0) : 0;
    Values values = decode(page.samples, page.encoding);
    values.visit([&]<class Real>(std::vector<Real>& samples) {
        for (std::size_t i = 0; i < samples.size(); i += page.size.colours) {
            const double white = alpha > 0 ? samples[i + alpha] : colours.opaque;
            samples[i] = static_cast<Real>(std::max(white - samples[i], 0.0));
        }
    });
    page.samples = encode(values, page.encoding);
}

/// All reds, then all greens, then all blues.
std::vector<std::uint16_t> paletteOf(const TiffFile& file, Encoding encoding) {
    if (encoding.kind != NumberKind::Unsigned || encoding.bits > 16) {
        refuse("it has a palette, but its pixels are not indices; convert it to RGB");
    }
    std::array<const std::uint16_t*, 3> colours{};
    file.check(TIFFGetField(file.get(), TIFFTAG_COLORMAP, colours.data(), &colours[1], &colours[2]) == 1);

    std::vector<std::uint16_t> palette;
    for (const std::uint16_t* entries : colours) {
        palette.insert(palette.end(), entries, entries + (1 << encoding.bits));
    }
    return palette;
}

/// A palette's 16-bit entries stand for 8-bit colours in their upper bytes. Some programs put them in the
/// lower bytes, which shows in that no entry passes 255. Further samples, such as alpha, get 8 bits too.
void lookUpPalette(const std::vector<std::uint16_t>& palette, TiffPage& page) {
    const int shift = std::ranges::max(palette) < 256 ? 0 : 8;
    const std::size_t entries = palette.size() / 3;

    Bytes colours;
    decode(page.samples, page.encoding).visit([&](const auto& samples) {
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const auto sample = static_cast<std::size_t>(samples[i]);
            if (i % page.size.colours != 0) {
                colours.push_back((sample * 255 + entries / 2) / (entries - 1));
                continue;
            }
            for (std::size_t colour = 0; colour < 3; ++colour) {
                colours.push_back(palette[colour * entries + sample] >> shift);
            }
        }
    });
    page.size.colours += 2;
    page.encoding.bits = 8;
    page.samples = std::move(colours);
}

} // namespace

void prepareColours(const TiffFile& file) {
    const int photometric = photometricOf(file);
    if (photometric > PHOTOMETRIC_PALETTE) {
        refuse(
            "its colours are not grey, RGB or a palette (photometric interpretation {}); convert it to RGB",
            photometric);
    }
    if (file.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_YCBCR) {
        file.setTag(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    }
}

ColourModel interpretColours(const TiffFile& file, TiffPage& page, bool measurements) {
    const int photometric = photometricOf(file);
    ColourModel colours{.isRgb = photometric == PHOTOMETRIC_RGB && page.size.colours >= 3};
    colours.extras = extrasOf(file, page.size.colours - colours.colourCount());

    if (photometric == PHOTOMETRIC_PALETTE && measurements) {
        colours.lookUpTable = paletteOf(file, page.encoding);
    } else if (photometric == PHOTOMETRIC_PALETTE) {
        lookUpPalette(paletteOf(file, page.encoding), page);
        colours.isRgb = true;
    }
    if (page.encoding.isInteger()) {
        colours.opaque = page.encoding.integerRange().highest;
    }
    if (photometric == PHOTOMETRIC_MINISWHITE) {
        colours.showsZeroAsWhite =
            measurements || page.encoding.kind != NumberKind::Unsigned || page.encoding.bits > 32;
        if (!colours.showsZeroAsWhite) {
            invertGrey(page, colours);
        }
    }

    std::uint32_t profileBytes = 0;
    const std::uint8_t* profile = nullptr;
    if (colours.lookUpTable.empty() &&
        TIFFGetField(file.get(), TIFFTAG_ICCPROFILE, &profileBytes, &profile) == 1) {
        colours.profile.assign(profile, profile + profileBytes);
    }
    return colours;
}

void setColourTags(const TiffFile& file, const ColourModel& colours, Encoding encoding) {
    const std::vector<std::uint16_t>& table = colours.lookUpTable;
    if (encoding.isInteger() && encoding.bits <= 16 && std::ssize(table) == 3 << encoding.bits) {
        const std::size_t entries = table.size() / 3;
        file.setTag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_PALETTE);
        file.setTag(TIFFTAG_COLORMAP, table.data(), &table[entries], &table[2 * entries]);
    } else if (colours.isRgb) {
        file.setTag(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    } else {
        file.setTag(TIFFTAG_PHOTOMETRIC,
                    colours.showsZeroAsWhite ? PHOTOMETRIC_MINISWHITE : PHOTOMETRIC_MINISBLACK);
    }

    std::vector<std::uint16_t> codes;
    codes.reserve(colours.extras.size());
    for (const ExtraSample extra : colours.extras) {
        codes.push_back(extraSampleCodes[static_cast<int>(extra)]);
    }
    if (!codes.empty()) {
        file.setTag(TIFFTAG_EXTRASAMPLES, static_cast<int>(codes.size()), codes.data());
    }
    if (!colours.profile.empty()) {
        file.setTag(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(colours.profile.size()),
                    colours.profile.data());
    }
}

} // namespace gpuconv::cli
