#pragma once

#include "fusion/codegen/memory/array_places.hpp"

namespace gpuconv::fusion {

using Values = std::vector<fft::Complex>;

/// Reads and writes an array through its index maps and its function, converting from and to the pass's
/// precision.
class ArrayAccess {
public:
    ArrayAccess(PassContext& context, const ArrayView& view)
        : context_(context), view_(view), places_(context, view) {}

    /// The values of a butterfly.
    Values load(const ThreadCoord& coord, int count) const;
    void store(const ThreadCoord& coord, const Values& values) const;

    /// Asks for the cache lines of a butterfly of the first stage, in a view of identity maps. Consecutive
    /// threads' values share lines, so each takes only some.
    void prefetch(const ThreadCoord& coord, ir::Value thread) const;

private:
    using Stores = std::function<void()>;

    int bufferOf(int part, int plane = 0) const;
    void forEachPart(const ThreadCoord& coord, const std::function<void(int part)>& visit) const;

    fft::Complex weighted(fft::Complex value, const Location& location) const;
    fft::Complex loadElement(int part, const Location& location) const;
    fft::Complex loadFolded(int part, const Location& location) const;
    fft::Complex loadValue(int part, const ThreadCoord& coord, int k) const;

    /// Does all the reading that the stores need.
    Stores prepareStores(int part, const Location& element, fft::Complex value) const;

    PassContext& context_;
    const ArrayView& view_;
    ArrayPlaces places_;
};

/// A real inverse takes the mean of a bin's two images. `second` runs only where there is a second one.
fft::Complex meanOfImages(PassContext& context, const fft::Complex& first, ir::Value hasSecond,
                          const std::function<fft::Complex()>& second);

} // namespace gpuconv::fusion
