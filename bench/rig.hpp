#pragma once

#include "peers.hpp"
#include "rows.hpp"
#include "timing.hpp"

#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace gpuconv::bench {

/// A CUDA GPU with room for any row of a group, one at a time. Checks and peers run on it.
class Rig {
public:
    virtual ~Rig() = default;

    virtual std::string deviceName() const = 0;

    /// Bytes read plus bytes written in a millisecond, by a large copy.
    virtual double copyRate() const = 0;

    /// About the device memory that the row's check and peers take, their plans aside.
    virtual std::int64_t bytesFor(const Row& row) const = 0;

    /// Drops the last group, and makes room for this one. It gives the jobs that make the group's plans,
    /// which may run side by side. The rows must outlive those.
    virtual std::vector<Work> admit(std::span<const Row> group) = 0;

    /// Makes a row of the group the current one: fills its input and kernel, and computes its result in
    /// double. A row with operations cannot be.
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

    /// By events on the legacy default stream.
    virtual double milliseconds(const Work& work) = 0;

    Stopwatch stopwatch() {
        return [this](const Work& work) { return milliseconds(work); };
    }

    /// Enqueues a kernel that does nothing, straight through the driver.
    virtual Work emptyLaunch() const = 0;

    /// Checks and times each variant of a peer on the current row. It overwrites the output.
    virtual std::vector<Outcome> timePeer(PeerKind kind) = 0;
};

/// Null without CUDA.
std::unique_ptr<Rig> openRig(int device, const Peers& peers);

} // namespace gpuconv::bench
