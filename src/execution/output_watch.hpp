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
    /// Marks the output as unwritten, unless the call reads it, as one in place does. In that case `check`
    /// finds a missed element only if nothing had ever written it before.
    OutputWatch(const Device& device, std::span<const backend::Binding> parts, const ArrayLayout& layout,
                bool readsOutput);

    /// Throws `DriverFailed` for the first element that nothing has written.
    void check() const;

private:
    std::span<const backend::Binding> parts_;
    const ArrayLayout& layout_;
};

} // namespace gpuconv
