#pragma once

#include "fusion/codegen/memory/array_places.hpp"

namespace gpuconv::fusion {

/// The values of one butterfly.
using Values = std::vector<fft::Complex>;

/// Generates the loads and stores of a pass's source or sink. They go through the view's axis maps and its
/// function, and convert between the array's type and the pass's precision.
class ArrayAccess {
public:
    ArrayAccess(PassContext& context, const ArrayView& view)
        : context_(context), view_(view), places_(context, view) {}

    /// Loads the first `count` values of a butterfly.
    Values load(const ThreadCoord& coord, int count) const;

    /// Stores the values of a butterfly.
    void store(const ThreadCoord& coord, const Values& values) const;

    /// Prefetches the cache lines that a butterfly of the first stage will load. All axis maps of the view
    /// must be identities. Consecutive threads' values share cache lines, so each thread asks for only some.
    void prefetch(const ThreadCoord& coord, ir::Value thread) const;

private:
    using Stores = std::function<void()>;

    int bufferOf(int part, int plane = 0) const;

    /// Emits `visit` for each channel or entry that has buffers of its own, under the condition that the
    /// butterfly lies in it. An array that is not separate has only part 0.
    void forEachPart(const ThreadCoord& coord, const std::function<void(int part)>& visit) const;

    /// Applies the location's changes of sign and its chirps to a value.
    fft::Complex weighted(fft::Complex value, const Location& location) const;

    /// Loads one element, and applies the array's function. Beyond the array it gives 0, or the boundary's
    /// constant.
    fft::Complex loadElement(int part, const Location& location) const;

    /// Loads and adds up all elements that fold onto a location.
    fft::Complex loadFolded(int part, const Location& location) const;

    /// Loads value `k` of a butterfly, from its one or two images.
    fft::Complex loadValue(int part, const ThreadCoord& coord, int k) const;

    /// Emits all the reads and the arithmetic for storing `value` at `element`, and returns a callback that
    /// emits the stores. A caller can so put the reads of many elements before any of their stores.
    Stores prepareStores(int part, const Location& element, fft::Complex value) const;

    PassContext& context_;
    const ArrayView& view_;
    ArrayPlaces places_;
};

/// Gives the mean of a bin's two images where `hasSecond` holds, as the inverse transform of real data needs,
/// and `first` elsewhere. The code that `second` emits runs only where `hasSecond` holds. See `Image`.
fft::Complex meanOfImages(PassContext& context, const fft::Complex& first, ir::Value hasSecond,
                          const std::function<fft::Complex()>& second);

} // namespace gpuconv::fusion
