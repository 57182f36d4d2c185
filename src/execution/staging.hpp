#pragma once

#include "execution/view_checks.hpp"
#include "runtime/compiled_program.hpp"

/// The calls of a plan whose arrays fit on its device. Those in host memory are copied there and back.
namespace gpuconv {

/// The parts of an array as the device takes them. Its views and its layout must outlive it.
class Staged {
public:
    /// Has room on the device for the parts that are on the host, and with a queue also copies them there.
    Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device);
    Staged(std::span<const ConstView> parts, const ArrayLayout& layout, const Device& device,
           backend::Queue& queue);

    /// Takes the room that another array of the same layout has.
    Staged(std::span<const ConstView> parts, const Staged& other);

    std::span<const backend::Binding> bindings() const { return bindings_; }
    bool hasCopies() const { return !copies_.empty(); }

    /// Back to the host, whose memory between the elements is left as it is.
    void download(backend::Queue& queue) const;

private:
    struct Copy {
        std::size_t part;
        View room;
    };

    std::span<const ConstView> parts_;
    const ArrayLayout& layout_;
    std::vector<backend::Binding> bindings_;
    std::vector<Copy> copies_;
};

/// The arrays of an `apply` as the device takes them. The call must outlive it.
class StagedCall {
public:
    StagedCall(const CheckedCall& call, backend::Queue& queue);

    runtime::Operands operands(backend::Binding spectrum = {}) const;

    /// Of the arrays that are written.
    void download(backend::Queue& queue) const;

private:
    const CheckedCall& call_;
    Staged input_;
    Staged output_;
    std::vector<Staged> arrays_;
    std::vector<backend::Binding> bindings_;
};

void applyStaged(const runtime::CompiledProgram& program, backend::Queue& queue, const CheckedCall& call,
                 backend::Binding spectrum);

} // namespace gpuconv
