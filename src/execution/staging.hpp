#pragma once

#include "execution/view_checks.hpp"
#include "runtime/compiled_program.hpp"

/// Runs the calls of a plan whose arrays fit on its device. Arrays in host memory are copied to the device
/// and back.
namespace gpuconv {

/// One array of a call, with all its parts on the device. A part in device memory is used where it is, and
/// one in host memory gets a temporary buffer. The views and the layout must outlive this object.
class Staged {
public:
    /// Allocates a buffer for each part that is on the host. The overload with a queue also uploads those
    /// parts.
    Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device);
    Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device,
           backend::Queue& queue);

    /// Shares the buffers of `other`, an array of the same layout, as the output of a call in place may.
    Staged(std::span<const ConstView> parts, const Staged& other);

    std::span<const backend::Binding> bindings() const { return bindings_; }
    bool hasCopies() const { return !copies_.empty(); }

    /// Copies the temporary buffers back to their parts on the host. Gaps between the elements are left as
    /// they are.
    void download(backend::Queue& queue) const;

private:
    struct Room {
        std::size_t part;
        View room;
    };

    std::span<const ConstView> parts_;
    const ArrayLayout& layout_;
    Device device_;
    std::vector<backend::Binding> bindings_;
    std::vector<Room> copies_;
};

/// All the arrays of an `apply`, on the device. The constructor uploads what the call reads from host memory.
/// The call must outlive this object.
class StagedCall {
public:
    StagedCall(const CheckedCall& call, backend::Queue& queue);

    runtime::Operands operands(backend::Binding spectrum = {}) const;

    /// Copies the output, and any further arrays that the call writes, back to the host if they came from it.
    void download(backend::Queue& queue) const;

private:
    const CheckedCall& call_;
    Staged input_;
    Staged output_;
    std::vector<Staged> arrays_;
    std::vector<backend::Binding> bindings_;
};

/// Whether any of a call's arrays is in host memory.
bool hasHostArrays(const CheckedCall& call);

/// Runs a program. On the `reference` device it also checks that the whole output was written, unless an
/// operation may read the old output or leave some of it.
void runWatched(const runtime::CompiledProgram& program, const Device& device, backend::Queue& queue,
                const fusion::Problem& problem, const ArrayLayout& output, const runtime::Operands& operands);

/// Runs a program on the arrays of a call, and stages those that are in host memory. `spectrum` is the
/// filter's stored spectrum, if the plan has one.
void applyStaged(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                 backend::Binding spectrum);

} // namespace gpuconv
