#include "files/image/tiff_tags.hpp"

#include <array>
#include <cstring>

namespace gpuconv::cli {
namespace {

/// GeoTIFF: the size of a pixel, two ways to place the pixels on the map, and three tags for the map itself.
constexpr std::uint32_t tiePointsTag = 33922;
constexpr std::uint32_t transformationTag = 34264;
constexpr std::array<std::uint32_t, 6> geoTiffTags{33550, tiePointsTag, transformationTag,
                                                   34735, 34736,        34737};

/// ImageJ: the colours of channels and the labels of pages, as counts and as bytes in the file's byte order.
constexpr std::array<std::uint32_t, 2> imageJTags{50838, 50839};

constexpr std::array resolutionUnits{RESUNIT_NONE, RESUNIT_INCH, RESUNIT_CENTIMETER};

void readPrivateTag(const TiffFile& file, std::uint32_t tag, std::vector<TiffField>& fields) {
    // libtiff holds fractions in another form than the file does, and none of the kept tags should have any.
    const auto [type, count, data] = file.privateTag(tag);
    if (count > 0 && type != TIFF_RATIONAL && type != TIFF_SRATIONAL) {
        fields.push_back({tag, type, {data, data + std::size_t{count} * TIFFDataWidth(type)}});
    }
}

void setPrivateTag(const TiffFile& file, const TiffField& field) {
    static std::string name = "private";
    const auto type = static_cast<TIFFDataType>(field.type);
    const TIFFFieldInfo definition{field.tag, TIFF_VARIABLE2, TIFF_VARIABLE2, type, FIELD_CUSTOM, 1,
                                   1,         name.data()};
    file.check(TIFFMergeFieldInfo(file.get(), &definition, 1) == 0);
    file.setTag(field.tag, static_cast<std::uint32_t>(field.data.size() / TIFFDataWidth(type)),
                field.data.data());
}

/// Keeps the pixels in their places on the map, when the image has gained so many on each side.
void moveOnMap(TiffField& field, double columns, double rows) {
    if (field.type != TIFF_DOUBLE) {
        return;
    }
    std::vector<double> numbers(field.data.size() / sizeof(double));
    std::memcpy(numbers.data(), field.data.data(), field.data.size());

    // A tie point is a column, a row and a height, then their place. The transformation is a 4 x 4 matrix.
    for (std::size_t i = 0; field.tag == tiePointsTag && i + 6 <= numbers.size(); i += 6) {
        numbers[i] += columns;
        numbers[i + 1] += rows;
    }
    for (std::size_t i = 0; field.tag == transformationTag && i + 4 <= numbers.size(); i += 4) {
        numbers[i + 3] -= numbers[i] * columns + numbers[i + 1] * rows;
    }
    std::memcpy(field.data.data(), numbers.data(), field.data.size());
}

} // namespace

void readTraitTags(const TiffFile& file, ImageTraits& traits) {
    traits.orientation = file.tag<std::uint16_t>(TIFFTAG_ORIENTATION, 1);

    const auto x = file.tag<float>(TIFFTAG_XRESOLUTION);
    const auto y = file.tag<float>(TIFFTAG_YRESOLUTION, x);
    const auto unit = std::ranges::find(resolutionUnits, file.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT));
    if (x > 0 && y > 0 && unit != resolutionUnits.end()) {
        traits.resolution = Resolution{x, y, static_cast<Resolution::Unit>(unit - resolutionUnits.begin())};
    }

    PrivateTags& tags = traits.privateTags;
    for (const std::uint32_t tag : geoTiffTags) {
        readPrivateTag(file, tag, tags.fields);
    }
    for (const std::uint32_t tag : imageJTags) {
        readPrivateTag(file, tag, tags.fields);
    }
    tags.isBigEndian = !tags.fields.empty() && TIFFIsBigEndian(file.get()) != 0;
}

void setTraitTags(const TiffFile& file, const ImageTraits& traits, const ImageSize& size, bool isFirstPage) {
    if (traits.orientation != 1) {
        file.setTag(TIFFTAG_ORIENTATION, traits.orientation);
    }
    if (const std::optional<Resolution>& resolution = traits.resolution) {
        file.setTag(TIFFTAG_XRESOLUTION, resolution->x);
        file.setTag(TIFFTAG_YRESOLUTION, resolution->y);
        file.setTag(TIFFTAG_RESOLUTIONUNIT, resolutionUnits[static_cast<int>(resolution->unit)]);
    }
    if (!isFirstPage) {
        return;
    }
    const PrivateTags& tags = traits.privateTags;
    for (TiffField field : tags.fields) {
        moveOnMap(field, 0.5 * static_cast<double>(size.columns - tags.columns),
                  0.5 * static_cast<double>(size.rows - tags.rows));
        if (std::ranges::count(imageJTags, field.tag) == 0 || size.pages == tags.pages) {
            setPrivateTag(file, field);
        }
    }
}

} // namespace gpuconv::cli
