#include "files/image/image_size.hpp"

#include "support/shapes.hpp"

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

ImageSize imageSizeOf(const ArrayInfo& info) {
    const int rank = info.signalRank();
    const auto fromEnd = [&](int place) { return place <= rank ? info.shape[rank - place] : 1; };
    const Shape pages(info.shape.begin(), info.shape.begin() + std::max(rank - 2, 0));
    return {productOf(pages), fromEnd(2), fromEnd(1), info.channels()};
}

} // namespace gpuconv::cli
