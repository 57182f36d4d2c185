#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace gpuconv::fusion {

/// The arrays that the problems and passes of a job hand to each other. Each is known only by its number
/// until all passes are planned. `placeTemporaries` then gives each its place in the workspace.
struct Temporaries {
    struct Size {
        std::int64_t bytes = 0;

        /// If positive, the array is addressed from the first item of the current slice, so it needs room for
        /// only one slice of the batch.
        std::int64_t bytesPerItem = 0;

        bool operator==(const Size&) const = default;
    };

    /// Adds a temporary, and gives its number.
    int add(std::int64_t bytes, std::int64_t bytesPerItem = 0) {
        sizes.push_back({bytes, bytesPerItem});
        return static_cast<int>(sizes.size()) - 1;
    }

    /// The room that a temporary needs, given `sliceItems`.
    std::int64_t bytesOf(int temporary) const {
        const auto [bytes, bytesPerItem] = sizes[temporary];
        return bytesPerItem > 0 && sliceItems > 0 ? bytesPerItem * sliceItems : bytes;
    }

    bool hasSliced() const {
        return std::ranges::any_of(sizes, [](const Size& size) { return size.bytesPerItem > 0; });
    }

    std::vector<Size> sizes;

    /// If positive, all problems of the job take this many items of the batch before any takes the next.
    std::int64_t sliceItems = 0;

    bool operator==(const Temporaries&) const = default;
};

} // namespace gpuconv::fusion
