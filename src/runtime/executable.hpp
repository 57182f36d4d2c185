#pragma once

#include "fusion/codegen/launch.hpp"
#include "runtime/open_device.hpp"

#include <array>
#include <optional>

namespace gpuconv::runtime {

/// The memory of each slot: one binding for each part of its array.
struct Bindings {
    std::span<const backend::Binding>& operator[](fusion::Slot slot) { return all[static_cast<int>(slot)]; }

    std::array<std::span<const backend::Binding>, fusion::slotCount> all;
    bool areCountersClear = true; ///< Else a launch clears them first.
};

/// A program's kernels and its table, on a device.
class Executable {
public:
    /// Compiles the kernels in parallel. Throws `KernelRejected` if the driver finds one too large, and
    /// `Unsupported` if one needs a type that the target lacks.
    Executable(std::shared_ptr<OpenDevice> device, const fusion::Program& program, const Target& target);

    /// The first of the numbers is that of the items or of an entry.
    void enqueue(backend::Queue& queue, Bindings bound, std::span<const std::int64_t> numbers) const;

private:
    struct Step {
        std::shared_ptr<const backend::Kernel> kernel;
        fusion::Launch launch; ///< Without its IR.
    };

    /// Calls `visit(step, firstItem, itemsEnd)` for each launch of a call.
    template <class Visit>
    void forEachLaunch(const Bindings& bound, std::int64_t items, const Visit& visit) const;

    void uploadTwiddles(const fft::TwiddleTable& table, Type type);

    std::shared_ptr<OpenDevice> device_;
    std::unique_ptr<backend::Memory> twiddles_;
    std::vector<Step> steps_;
    std::optional<Step> clearing_;
};

} // namespace gpuconv::runtime
