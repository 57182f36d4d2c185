#pragma once

#include <gpuconv/types.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv {

enum class DeviceKind {
    Gpu,
    Cpu,
    Interpreter, ///< The `reference` back end: slow, always there, and it checks every access.
};

/// What plans on a device must stay within. Later releases may append fields.
struct DeviceLimits {
    std::int64_t sharedBytes = 0;     ///< Shared (local) memory of a work-group.
    std::int64_t threads = 0;         ///< Threads of a work-group.
    std::int64_t registers = 0;       ///< 32-bit registers of a thread.
    std::int64_t memoryBytes = 0;     ///< All device memory.
    std::int64_t allocationBytes = 0; ///< The largest single buffer.
    bool float64 = false;             ///< Whether double arithmetic exists.
    bool int64 = true;                ///< Whether kernels can compute with 64-bit integers.

    bool operator==(const DeviceLimits& other) const {
        return sharedBytes == other.sharedBytes && threads == other.threads && registers == other.registers &&
               memoryBytes == other.memoryBytes && allocationBytes == other.allocationBytes &&
               float64 == other.float64 && int64 == other.int64;
    }
    bool operator!=(const DeviceLimits& other) const { return !(*this == other); }
};

/// A device as listed. Later releases may append fields.
struct DeviceInfo {
    std::string id;   ///< What `Device::open` takes, such as "cuda:0".
    std::string name; ///< The vendor's name for it.
    DeviceKind kind = DeviceKind::Gpu;
    DeviceLimits limits;

    /// Empty, unless `Device::open` chose this device after it had passed over a better one that did not
    /// open, or took the interpreter for want of any driver. It then gives each cause, on a line of its own.
    std::string whyFallback;

    /// What compiles its kernels, such as "NVRTC 12.9 (/usr/local/cuda/lib64/libnvrtc.so.12)". It is empty in
    /// a listing, since opening a device chooses it, and for the interpreter.
    std::string compiler;
};

/// A back end and what it found. Later releases may append fields.
struct BackendInfo {
    std::string name; ///< "cuda", "hip", "vulkan", "opencl" or "reference".
    std::vector<DeviceInfo> devices;
    std::string whyMissing; ///< Empty unless `devices` is.
};

/// Every back end, in order of preference for a GPU. Limits are shown as `GPUCONV_LIMITS` lowers them.
GPUCONV_API std::vector<BackendInfo> listBackends();

/// Adds a folder under which NVRTC and ROCm are looked for from now on: a toolkit, a conda environment, or a
/// folder of Python packages such as `site-packages`. The path is absolute, and need not exist.
GPUCONV_API void addSearchFolder(std::string_view folder);

/// A handle to a device. Copies are cheap, and every handle to one device shares its memory, its stream and
/// its compiled kernels. Safe to use from many threads.
///
/// Drivers do not survive `fork`. If the parent had listed or opened any device but `reference`, the child's
/// calls on such devices throw `InvalidState`. It may still destroy what it inherited, and exit.
class GPUCONV_API Device {
public:
    /// The device that `GPUCONV_DEVICE` names; else the first GPU that opens; else a CPU device, OpenCL's
    /// before Vulkan's; else `reference`.
    static Device open();

    /// A device by id ("opencl:1"), or a back end's best one that opens ("cuda").
    static Device open(std::string_view id);

    /// The same device with lower limits, written as in `GPUCONV_LIMITS`: "shared=16384,threads=64".
    /// The keys are `shared`, `threads`, `registers` and `memory`; `fp64=0` and `int64=0` take away those
    /// types. A limit is never raised.
    Device withLimits(std::string_view limits) const;

    const DeviceInfo& info() const&;
    DeviceInfo info() const&& { return info(); }

    /// Waits until the work enqueued on the device's own stream is done.
    void synchronize() const;

private:
    friend struct detail::Access;
    struct State;

    explicit Device(std::shared_ptr<const State> state);

    std::shared_ptr<const State> state_;
};

} // namespace gpuconv
