#include "files/image/stack.hpp"

#include "files/image/ome.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"
#include "support/text.hpp"

#include <fmt/ranges.h>

#include <charconv>
#include <map>

namespace gpuconv::cli {
namespace {

StackLayout plainLayout(std::int64_t pages) {
    return layoutOf(Stack::Dialect::None, "", "Z", {pages});
}

// ImageJ writes lines of "key=value". Channels change fastest, then slices, then frames, unless "order" says
// otherwise.

bool isImageJ(std::string_view description) {
    return description.starts_with("ImageJ=") || description.starts_with("SCIFIO=");
}

std::string_view imageJKeyOf(std::string_view line) {
    return trimmed(line.substr(0, line.find('=')));
}

StackLayout readImageJ(const std::string& description, const ImageSize& size) {
    std::map<std::string_view, std::string_view> values;
    for (const std::string_view line : split(description, "\n")) {
        values[imageJKeyOf(line)] = trimmed(line.substr(line.find('=') + 1));
    }
    std::map<char, std::int64_t> extents{{'c', parseCount(values["channels"], 1)},
                                         {'z', parseCount(values["slices"], 1)},
                                         {'t', parseCount(values["frames"], 1)}};
    std::int64_t images = parseCount(
        values["images"], std::max(size.pages, productOf({extents['c'], extents['z'], extents['t']})));

    // Bio-Formats counts the colours of a page as channels.
    if (size.colours > 1 && extents['c'] == size.colours &&
        productOf({extents['z'], extents['t']}) == size.pages) {
        extents['c'] = 1;
        images = size.pages;
    }
    const std::int64_t perSlice = productOf({extents['c'], extents['t']});
    if (perSlice == 1 || (values["slices"].empty() && perSlice > 0)) {
        extents['z'] = images / perSlice;
    }
    if (images == 0 || productOf({perSlice, extents['z']}) != images ||
        (images != size.pages && size.pages > 1)) {
        refuse(
            "its ImageJ description promises {} images, as {} channels by {} slices by {} frames, but it has "
            "{} pages",
            images, extents['c'], extents['z'], extents['t'], size.pages);
    }

    std::string order = lowerCase(values["order"]);
    if (!std::ranges::is_permutation(order, std::string_view("czt"))) {
        order = "czt";
    }
    std::string axes;
    Shape shape;
    for (const char axis : {order[2], order[1], order[0]}) {
        axes += static_cast<char>(std::toupper(axis));
        shape.push_back(extents[axis]);
    }
    return layoutOf(Stack::Dialect::ImageJ, description, axes, shape);
}

/// The other lines stay: they hold the unit, the spacing of slices and the interval of frames.
std::string describeImageJ(const ArrayInfo& info) {
    const std::vector<std::string_view> lines = split(trimmed(info.image.stack.description), "\n");
    std::string description = fmt::format("{}\nimages={}\n", lines.front(), imageSizeOf(info).pages);
    for (const auto& [key, axis] : {std::pair{"channels", 'C'}, {"slices", 'Z'}, {"frames", 'T'}}) {
        if (extentAlong(axis, info) > 1) {
            description += fmt::format("{}={}\n", key, extentAlong(axis, info));
        }
    }
    for (const std::string_view line : std::span(lines).subspan(1)) {
        const std::string_view key = imageJKeyOf(line);
        if (key != "images" && key != "channels" && key != "slices" && key != "frames") {
            description += fmt::format("{}\n", line);
        }
    }
    return description;
}

// tifffile writes a JSON object with the array's "shape", and perhaps a letter for each of its "axes".

/// What stands between `open` and `close` after a key. Empty if there is no such key.
std::string_view jsonValueOf(std::string_view object, std::string_view key, char open, char close) {
    const std::size_t start = object.find(fmt::format(R"("{}":)", key));
    if (start == std::string_view::npos) {
        return {};
    }
    object.remove_prefix(start + key.size() + 3);
    object = trimmed(object);
    return object.starts_with(open) ? object.substr(1, object.find(close, 1) - 1) : std::string_view();
}

/// Other programs edit such a file and leave its description, so one that does not fit the pages is ignored.
StackLayout readTifffile(const std::string& description, const ImageSize& size) {
    Shape shape;
    for (const std::string_view extent : split(jsonValueOf(description, "shape", '[', ']'), ",")) {
        shape.push_back(parseCount(extent, 0));
    }
    std::string axes(jsonValueOf(description, "axes", '"', '"'));
    if (axes.size() != shape.size()) {
        axes.assign(shape.size(), 'Q');
    }
    std::ranges::replace_if(
        axes, [](unsigned char axis) { return axis == 'I' || std::isupper(axis) == 0; }, 'Q');

    const std::int64_t pixelsOfPage = productOf({size.rows, size.columns, size.colours});
    const std::int64_t pages = productOf(shape) / pixelsOfPage;
    while (!shape.empty() && productOf(shape) > pages) {
        shape.pop_back();
    }
    const bool hasOneDirectory =
        size.pages == 1 && description.find(R"("truncated": true)") != std::string::npos;
    if (pages == 0 || productOf(shape) != pages || (pages != size.pages && !hasOneDirectory)) {
        return plainLayout(size.pages);
    }

    // The last axis without a name is depth, as the pages of a plain stack are.
    StackLayout layout = layoutOf(Stack::Dialect::Tifffile, "", axes.substr(0, shape.size()), shape);
    if (!layout.stack.hasDepth() && layout.stack.axes.ends_with('Q')) {
        layout.stack.axes.back() = 'Z';
        layout.stack.depthPlace = layout.stack.axes.size() - 1;
    }
    return layout;
}

std::string describeTifffile(const ArrayInfo& info) {
    if (!info.image.stack.isHyperstack()) {
        return "";
    }
    Shape shape(info.shape.begin(), info.shape.begin() + info.signalRank());
    if (info.channels() > 1) {
        shape.push_back(info.channels());
    }
    return fmt::format(R"({{"shape": [{}], "axes": "{}YX{}"}})", fmt::join(shape, ", "),
                       info.image.stack.axes, info.channels() > 1 ? "S" : "");
}

} // namespace

StackLayout readStackLayout(const std::string& description, const ImageSize& size, const PageSource& source) {
    if (isImageJ(description)) {
        return readImageJ(description, size);
    }
    if (isOme(description)) {
        return readOme(description, size, source);
    }
    if (description.starts_with(R"({"shape":)")) {
        return readTifffile(description, size);
    }
    return plainLayout(size.pages);
}

bool holdsMeasurements(std::string_view description) {
    return isImageJ(description) || isOme(description);
}

std::string describeStack(const ArrayInfo& info) {
    switch (info.image.stack.dialect) {
        case Stack::Dialect::ImageJ: return describeImageJ(info);
        case Stack::Dialect::Ome: return describeOme(info);
        case Stack::Dialect::Tifffile: return describeTifffile(info);
        default: return "";
    }
}

StackLayout layoutOf(Stack::Dialect dialect, std::string description, std::string_view axes,
                     const Shape& extents) {
    StackLayout layout{{dialect, std::move(description)}};
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (axes[axis] == 'Z') {
            layout.stack.depthPlace = layout.extents.size();
        }
        if (extents[axis] > 1) {
            layout.stack.axes += axes[axis];
            layout.extents.push_back(extents[axis]);
        }
    }
    if (axes.find('Z') == std::string_view::npos) {
        layout.stack.depthPlace = layout.extents.size();
    }
    return layout;
}

std::int64_t extentAlong(char axis, const ArrayInfo& info) {
    const std::size_t place = info.image.stack.axes.find(axis);
    return place == std::string::npos ? 1 : info.shape[place];
}

std::int64_t parseCount(std::string_view text, std::int64_t absent) {
    text = trimmed(text);
    std::int64_t count = absent;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    if (!text.empty() && (error != std::errc() || end != text.data() + text.size() || count < 0)) {
        refuse("its description is damaged: it has something else where a count should be");
    }
    return count;
}

} // namespace gpuconv::cli
