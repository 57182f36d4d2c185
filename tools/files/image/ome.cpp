#include "files/image/ome.hpp"

#include "files/image/xml.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"
#include "support/text.hpp"

#include <array>
#include <numeric>
#include <set>

// An <Image> has <Pixels>, which gives the sizes and the order of Z, C and T. In it, each <TiffData> says
// which run of pages holds which run of planes, and may name another file by its <UUID>.
namespace gpuconv::cli {
namespace {

constexpr std::string_view omeDescription = "its OME description";

/// A plane's place along Z, C and T, in the order of the file's axes.
using PlanePlace = std::array<std::int64_t, 3>;

bool isOmeImage(const XmlElement& element) {
    return element.is("Image");
}

/// Removes the runs of planes that lie in other files, and then the images that have none left. Returns
/// whether it removed any run.
bool removeOtherFiles(XmlElement& root, const std::string& fileName) {
    const std::string uuid = root.attribute("UUID");
    const auto isElsewhere = [&](const XmlElement& run) {
        const XmlElement* const file = run.is("TiffData") ? run.child("UUID") : nullptr;
        return file != nullptr &&
               (uuid.empty() ? file->attribute("FileName") != fileName : trimmed(file->text) != uuid);
    };

    // A file that names only one file names itself, even if it has been renamed since.
    std::set<std::string> files;
    std::vector<XmlElement*> allPixels;
    for (XmlElement& image : root.children) {
        for (XmlElement& pixels : image.children) {
            if (image.is("Image") && pixels.is("Pixels")) {
                allPixels.push_back(&pixels);
            }
        }
    }
    for (const XmlElement* pixels : allPixels) {
        for (const XmlElement& run : pixels->children) {
            const XmlElement* const file = run.child("UUID");
            if (run.is("TiffData")) {
                files.insert(file == nullptr ? "" : file->text + file->attribute("FileName"));
            }
        }
    }
    if (files.size() < 2) {
        return false;
    }
    for (XmlElement* pixels : allPixels) {
        std::erase_if(pixels->children, isElsewhere);
    }
    std::erase_if(root.children, [](const XmlElement& image) {
        const XmlElement* const pixels = image.child("Pixels");
        return pixels != nullptr && pixels->child("TiffData") == nullptr;
    });
    return true;
}

/// The letters of the planes' axes, slowest first.
std::string planeAxesOf(const XmlElement& pixels) {
    const std::string order = pixels.attribute("DimensionOrder");
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT"))) {
        refuse("{} is damaged: it has no valid DimensionOrder", omeDescription);
    }
    return {order.rbegin(), order.rbegin() + 3};
}

/// The plane that each page holds.
std::vector<PlanePlace> planesOfPages(const XmlElement& pixels, const std::string& axes, const Shape& sizes,
                                      const std::vector<std::int64_t>& directories) {
    const std::int64_t pages = std::ssize(directories);
    std::vector<XmlElement> runs;
    std::ranges::copy_if(pixels.children, std::back_inserter(runs),
                         [](const XmlElement& run) { return run.is("TiffData"); });
    runs.resize(std::max<std::size_t>(runs.size(), 1));

    std::map<std::int64_t, PlanePlace> planes;
    for (const XmlElement& run : runs) {
        const std::int64_t first =
            std::ranges::lower_bound(directories, parseCount(run.attribute("IFD"), 0)) - directories.begin();
        const std::int64_t count =
            parseCount(run.attribute("PlaneCount"), run.attributes.contains("IFD") ? 1 : pages);
        if (count > pages - first) {
            refuse("the file is truncated: {} promises more than its {} pages", omeDescription, pages);
        }
        PlanePlace place{};
        for (int axis = 0; axis < 3; ++axis) {
            place[axis] =
                std::min(parseCount(run.attribute(std::string("First") + axes[axis]), 0), sizes[axis] - 1);
        }
        for (std::int64_t page = first; page < first + count; ++page) {
            planes[page] = place;
            for (int axis = 2; axis >= 0 && ++place[axis] == sizes[axis]; --axis) {
                place[axis] = 0;
            }
        }
    }
    if (std::ssize(planes) != pages) {
        refuse("{} names only {} of its {} pages", omeDescription, planes.size(), pages);
    }
    std::vector<PlanePlace> places;
    places.reserve(planes.size());
    for (const auto& [page, place] : planes) {
        places.push_back(place);
    }
    return places;
}

std::string omeTypeOf(Encoding encoding) {
    if (!encoding.isInteger()) {
        return encoding.bits == 32 ? "float" : "double";
    }
    return encoding.bits == 1
               ? "bit"
               : fmt::format("{}int{}", encoding.kind == NumberKind::Signed ? "" : "u", 8 * encoding.bytes());
}

/// Makes <Pixels> describe this array, as the only file of its set.
void describePixels(XmlElement& pixels, const ArrayInfo& info) {
    const ImageSize size = imageSizeOf(info);
    const std::int64_t channels = extentAlong('C', info);
    const auto changes = [&](const std::string& key, const auto& value) {
        const std::string text = fmt::format("{}", value);
        return std::exchange(pixels.attributes[key], text) != text;
    };
    changes("SizeX", size.columns);
    changes("SizeY", size.rows);
    changes("Type", omeTypeOf(info.encoding));
    changes("Interleaved", size.colours > 1);
    changes("BigEndian", info.image.privateTags.isBigEndian);
    pixels.attributes.erase("SignificantBits");
    const bool hasOtherChannels = changes("SizeC", channels * size.colours);
    const bool hasOtherDepths = changes("SizeZ", extentAlong('Z', info));
    const bool hasOtherPlanes =
        changes("SizeT", extentAlong('T', info)) || hasOtherDepths || hasOtherChannels;

    // The schema wants the channels first, then the pages, then what is known of each plane.
    const std::string prefix = pixels.name.substr(0, pixels.name.find(':') + 1);
    const std::vector<XmlElement> before = std::exchange(pixels.children, {});
    const auto keep = [&](std::string_view name) {
        std::ranges::copy_if(before, std::back_inserter(pixels.children),
                             [&](const XmlElement& each) { return each.is(name); });
    };
    if (hasOtherChannels) {
        for (std::int64_t channel = 0; channel < channels; ++channel) {
            pixels.children.push_back({prefix + "Channel",
                                       {{"ID", fmt::format("Channel:0:{}", channel)},
                                        {"SamplesPerPixel", std::to_string(size.colours)}}});
        }
    } else {
        keep("Channel");
    }
    pixels.children.push_back(
        {prefix + "TiffData", {{"IFD", "0"}, {"PlaneCount", std::to_string(size.pages)}}});
    if (!hasOtherPlanes) {
        keep("Plane");
    }
}

} // namespace

bool isOme(std::string_view description) {
    description = trimmed(description);
    return description.starts_with('<') && (description.find("<OME") != std::string_view::npos ||
                                            description.find(":OME ") != std::string_view::npos);
}

StackLayout readOme(const std::string& description, const ImageSize& size, const PageSource& source) {
    XmlElement root = parseXml(trimmed(description), omeDescription);
    const bool isPartOfSet = removeOtherFiles(root, source.fileName);

    // A preview may be described as an image of its own.
    if (std::ranges::count_if(root.children, isOmeImage) > 1) {
        std::erase_if(root.children, [&](const XmlElement& image) {
            const XmlElement* const pixels = image.child("Pixels");
            return pixels != nullptr && parseCount(pixels->attribute("SizeX"), size.columns) < size.columns;
        });
    }

    const auto images = std::ranges::count_if(root.children, isOmeImage);
    if (images > 1) {
        refuse("it holds {} separate OME images; save each in a file of its own", images);
    }
    const XmlElement* const pixels = images == 1 ? root.child("Image")->child("Pixels") : nullptr;
    if (pixels == nullptr) {
        if (size.pages > 1) {
            refuse("the OME description of its {} pages lies in another file; save the image as one file",
                   size.pages);
        }
        return {};
    }

    const std::string axes = planeAxesOf(*pixels);
    Shape sizes;
    for (const char axis : axes) {
        const std::int64_t extent =
            std::max<std::int64_t>(parseCount(pixels->attribute(std::string("Size") + axis), 1), 1);
        sizes.push_back(axis == 'C' && extent % size.colours == 0 ? extent / size.colours : extent);
    }
    const std::vector<PlanePlace> places = planesOfPages(*pixels, axes, sizes, source.directories);

    Shape extents;
    for (int axis = 0; axis < 3; ++axis) {
        std::set<std::int64_t> used;
        for (const PlanePlace& place : places) {
            used.insert(place[axis]);
        }
        extents.push_back(isPartOfSet ? std::ssize(used) : sizes[axis]);
    }
    if (productOf(extents) != size.pages ||
        std::ssize(std::set(places.begin(), places.end())) != size.pages) {
        refuse("{} promises {} planes along {}, which its {} pages do not fill once each", omeDescription,
               formatShape(extents), axes, size.pages);
    }

    StackLayout layout = layoutOf(Stack::Dialect::Ome, formatXml(root), axes, extents);
    if (!std::ranges::is_sorted(places)) {
        layout.pageOrder.resize(places.size());
        std::iota(layout.pageOrder.begin(), layout.pageOrder.end(), 0);
        std::ranges::sort(layout.pageOrder, {}, [&](std::int64_t page) { return places[page]; });
    }
    return layout;
}

std::string describeOme(const ArrayInfo& info) {
    XmlElement root = parseXml(info.image.stack.description, omeDescription);
    root.attributes.erase("UUID");
    for (XmlElement& image : root.children) {
        for (XmlElement& pixels : image.children) {
            if (pixels.is("Pixels")) {
                describePixels(pixels, info);
            }
        }
    }
    return formatXml(root);
}

} // namespace gpuconv::cli
