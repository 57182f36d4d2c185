#include "files/image_size.hpp"

namespace gpuconv::cli {

ArrayInfo imageInfo(const ImageSize& size, Encoding encoding) {
    Shape shape{size.rows, size.columns};
    if (size.pages > 1) {
        shape.insert(shape.begin(), size.pages);
    }
    if (size.colours > 1) {
        shape.push_back(size.colours);
    }
    return {.shape = shape, .medium = Medium::Image, .hasChannels = size.colours > 1, .encoding = encoding};
}

std::optional<ImageSize> imageSizeOf(const ArrayInfo& info) {
    const int rank = info.signalRank();
    if (rank > 3) {
        return std::nullopt;
    }
    const auto fromEnd = [&](int place) { return place <= rank ? info.shape[rank - place] : 1; };
    return ImageSize{fromEnd(3), fromEnd(2), fromEnd(1), info.channels()};
}

} // namespace gpuconv::cli
