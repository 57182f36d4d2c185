#pragma once

#include "rows.hpp"
#include "timing.hpp"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>

namespace gpuconv::bench {

/// A time, or why there is none. Both are empty if nothing was tried.
struct Outcome {
    std::optional<double> milliseconds;
    std::string failure;
};

/// Whether cuFFT's transforms are plain, with any multiply in a kernel between them, or do it in a callback.
enum class PeerForm { Plain, Callback };

/// A CUDA GPU with room for any of the chosen rows, one at a time. Checks and peers run on it.
class Rig {
public:
    virtual ~Rig() = default;

    virtual std::string deviceName() const = 0;

    /// Bytes read plus bytes written in a millisecond, by a large copy.
    virtual double copyRate() const = 0;

    /// Makes this the current row: fills its input and kernel, and computes its result in double. A row
    /// with operations cannot be.
    virtual void prepare(const Row& row) = 0;

    /// Device pointers.
    virtual const void* input() const = 0;
    virtual const void* kernel() const = 0;
    virtual void* output() const = 0;

    /// Fills the output with NaN.
    virtual void poisonOutput() = 0;

    virtual void writeOutput(std::span<const std::byte> host) = 0;
    virtual void readOutput(std::int64_t byteOffset, std::span<std::byte> host) const = 0;

    /// The relative RMS distance of the whole output from the result in double.
    virtual double outputError() = 0;

    /// A `Stopwatch` of events on the legacy default stream.
    virtual double milliseconds(const Work& work) = 0;

    /// Checks and times a cuFFT pipeline on the current row. It overwrites the output.
    virtual Outcome timePeer(PeerForm form) = 0;
};

struct RigOptions {
    int device = 0;
    bool peers = true;
    unsigned planThreads = 1;
};

/// Allocates, and makes every cuFFT plan, so that none of that overlaps a measurement. Null without CUDA.
std::unique_ptr<Rig> openRig(const std::vector<Row>& rows, const RigOptions& options);

} // namespace gpuconv::bench
