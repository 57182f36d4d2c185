#pragma once

#include "rows.hpp"
#include "timing.hpp"

#include <vkFFT.h>

#include <memory>
#include <span>
#include <type_traits>

namespace gpuconv::bench::vkfft {

struct Memory {
    std::remove_cvref_t<decltype(*VkFFTConfiguration::buffer)> handle{};
    std::uint64_t bytes = 0;
    std::shared_ptr<void> owner;
};

/// A device of the API that this worker is built for. Work runs in the order of the calls.
class Gpu {
public:
    virtual ~Gpu() = default;

    /// With only the device filled in.
    virtual VkFFTConfiguration configuration() = 0;
    virtual VkFFTLaunchParams launchParameters() = 0;

    virtual Memory allocate(std::uint64_t bytes) = 0;

    /// Offsets are in bytes. The host's part is at most `mostHostBytes`.
    virtual void write(const Memory& memory, std::uint64_t offset, std::span<const std::byte> host) = 0;
    virtual void read(const Memory& memory, std::uint64_t offset, std::span<std::byte> host) = 0;
    virtual void copyFromStart(const Memory& memory, std::uint64_t offset, std::uint64_t bytes) = 0;

    /// Work that multiplies the spectra of a row's input and kernels. `product` may be `input`.
    virtual Work multiplier(const Row& row, const Memory& input, const Memory& kernels,
                            const Memory& product) = 0;

    /// A `Stopwatch`. Transforms and multiplies may be enqueued only through it.
    virtual double milliseconds(const Work& work) = 0;
    virtual bool idlesAtLowClocks() const { return false; }

    static constexpr std::uint64_t mostHostBytes = 8 << 20;
};

/// CUDA's devices are known by number, and the others by name.
std::unique_ptr<Gpu> openGpu(int ordinal, const std::string& name);

} // namespace gpuconv::bench::vkfft
