#pragma once

#include "backend/backend.hpp"
#include "support/array_layout.hpp"

#include <gpuconv/device.hpp>

#include <span>

namespace gpuconv {

/// On the `reference` device, checks that a call writes every element of its output. On any other device it
/// does nothing. The parts and the layout must outlive it.
class OutputWatch {
public:
    /// Poisons the output, unless the call `readsOutput`. A missed element then shows only in new memory.
    OutputWatch(const Device& device, std::span<const backend::Binding> parts, const ArrayLayout& layout,
                bool readsOutput);

    /// Throws `DriverFailed` for the first element that nothing has written.
    void check() const;

private:
    std::span<const backend::Binding> parts_;
    const ArrayLayout& layout_;
};

} // namespace gpuconv
