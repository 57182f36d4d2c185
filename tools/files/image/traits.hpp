#pragma once

#include "files/encoding.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// What an image file says about its samples. A result inherits it from the input.
namespace gpuconv::cli {

/// What a sample means that follows a pixel's grey, or its red, green and blue.
enum class ExtraSample {
    Other,              ///< Data of its own, such as an infrared band.
    Alpha,              ///< Opacity. The colours are stored as if the pixel were opaque.
    PremultipliedAlpha, ///< Opacity, by which the stored colours are multiplied already.
};

struct PngChunk {
    std::string name;
    Bytes data;
};

/// What the samples of a pixel mean.
struct ColourModel {
    bool isRgb = false; ///< Else a pixel starts with one grey sample.
    std::vector<ExtraSample> extras = {};
    double opaque = 1; ///< The alpha of an opaque pixel.

    Bytes profile = {};                   ///< An ICC profile.
    std::vector<PngChunk> pngChunks = {}; ///< Those that name a colour space, as they were stored.

    // How a TIFF viewer shows grey samples that are measurements. Neither changes their values.
    std::vector<std::uint16_t> lookUpTable = {}; ///< All reds, then all greens, then all blues.
    bool showsZeroAsWhite = false;

    std::int64_t colourCount() const { return isRgb ? 3 : 1; }

    /// The place of the alpha sample in a pixel.
    std::optional<std::int64_t> alphaIndex() const {
        const auto alpha =
            std::ranges::find_if(extras, [](auto extra) { return extra != ExtraSample::Other; });
        return alpha == extras.end() ? std::nullopt : std::optional(colourCount() + (alpha - extras.begin()));
    }

    bool isPremultiplied() const {
        const std::optional<std::int64_t> alpha = alphaIndex();
        return alpha && extras[*alpha - colourCount()] == ExtraSample::PremultipliedAlpha;
    }
};

/// Pixels per unit of length, along a row and down a column.
struct Resolution {
    enum class Unit { None, Inch, Centimetre };

    double x = 1;
    double y = 1;
    Unit unit = Unit::None;
};

/// How the pages of a TIFF file are arranged. Those of a hyperstack run through channels or times, and not
/// only through depth.
struct Stack {
    /// Whose convention the first page's description follows.
    enum class Dialect { None, ImageJ, Ome, Tifffile };

    Dialect dialect = Dialect::None;
    std::string description = {};

    /// A letter for each axis before the rows: Z for depth, C for channels, T for time, Q if it has no name.
    std::string axes = {};

    /// The place in `axes` where Z is, or where it would be.
    std::size_t depthPlace = 0;

    bool isHyperstack() const { return axes.find_first_not_of('Z') != std::string::npos; }
    bool hasDepth() const { return axes.find('Z') != std::string::npos; }
    bool isFromMicroscopy() const { return dialect == Dialect::ImageJ || dialect == Dialect::Ome; }
};

/// A TIFF tag that libtiff passes on without knowing it. Its numbers are in the machine's byte order.
struct TiffField {
    std::uint32_t tag = 0;
    int type = 0;
    Bytes data;
};

/// GeoTIFF's and ImageJ's tags, and the file that they describe.
struct PrivateTags {
    std::vector<TiffField> fields = {};
    std::int64_t pages = 0;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool isBigEndian = false; ///< The result must be too, as ImageJ's tags hide numbers in bytes.
};

struct ImageTraits {
    std::optional<ColourModel> colours = {}; ///< Empty if no file has said what the channels mean.
    int orientation = 1;                     ///< As in TIFF and Exif: how a viewer turns the stored rows.
    std::optional<Resolution> resolution = {};
    Stack stack = {};
    PrivateTags privateTags = {};

    std::optional<std::int64_t> alphaIndex() const { return colours ? colours->alphaIndex() : std::nullopt; }
};

} // namespace gpuconv::cli
