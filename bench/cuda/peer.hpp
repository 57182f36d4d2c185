#pragma once

#include <cstddef>

namespace gpuconv::bench {

/// A row done with cuFFT or cuFFTDx, from the input of a `Storage` to its output.
class Peer {
public:
    virtual ~Peer() = default;

    virtual std::size_t workBytes() const = 0;

    /// Needed before `run`, once another row has used the storage.
    virtual void prepare(void* workArea) const = 0;

    virtual void run() const = 0;
};

} // namespace gpuconv::bench
