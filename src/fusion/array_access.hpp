#pragma once

#include "fusion/frame.hpp"
#include "fusion/site.hpp"

namespace gpuconv::fusion {

using Values = std::vector<fft::Complex>;

/// Reads and writes an array through its index maps, converting from and to the pass's precision.
class ArrayAccess {
public:
    /// `buffers` are the array's parts in the frame.
    ArrayAccess(Frame& frame, const ArrayView& view, const std::vector<int>& buffers)
        : frame_(frame), pass_(frame.pass), view_(view), buffers_(buffers) {}

    /// The values of a butterfly.
    Values load(const Site& site, int count) const;
    void store(const Site& site, const Values& values) const;

    /// Asks for the cache lines of a butterfly of the first stage, in a view of identity maps. Consecutive
    /// threads' values share lines, so each takes only some.
    void prefetch(const Site& site, ir::Value thread) const;

private:
    struct Location;

    Entry entryAt(const Site& site) const;
    Position positionAlong(int axis, const Site& site, int k) const;
    Location locate(const Site& site, int k) const;
    void forEachElement(Location location, const std::function<void(const Location&)>& visit) const;
    void forEachPart(const Site& site, const std::function<void(int buffer)>& visit) const;

    fft::Complex weighted(fft::Complex value, const Location& location) const;
    fft::Complex loadElement(int buffer, const Location& location) const;
    fft::Complex loadValue(int buffer, const Location& location) const;

    Frame& frame_;
    const Pass& pass_;
    const ArrayView& view_;
    const std::vector<int>& buffers_;
};

} // namespace gpuconv::fusion
