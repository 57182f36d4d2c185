#pragma once

#include "fusion/problem/pieces.hpp"
#include "runtime/handles.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {

/// The position of a piece: the index of its first output along each axis of the whole problem.
using Corner = std::vector<std::int64_t>;

/// Moves the input, the taps or the output of one piece at a time between the whole array, which is on the
/// host, and the device. It holds a dense copy of the piece on the host, and another on the device.
///
/// `upload` and `download` take the whole array as the address of each of its parts, with null for a part
/// that is not read. Both problems must outlive this object.
class PieceArray {
public:
    PieceArray(const fusion::Problem& whole, const fusion::Problem& piece, fusion::Array array,
               const Device& device);

    std::span<const backend::Binding> bindings() const { return {&binding_, 1}; }

    /// Gathers the piece at `corner`, and copies it to the device. Returns false, and copies nothing, if the
    /// device already holds the same elements.
    bool upload(backend::Queue& queue, std::span<const std::byte* const> parts, const Corner& corner);

    /// Copies the piece at `corner` from the device, and scatters it into the whole array.
    void download(backend::Queue& queue, std::span<std::byte* const> parts, const Corner& corner);

private:
    /// Elements that are contiguous both in the piece and in the whole array.
    struct Burst {
        std::int64_t here = 0;  ///< The offset of the first element in the piece.
        std::int64_t there = 0; ///< Its offset in its part of the whole array.
        std::int64_t count = 1;
        std::size_t part = 0;
        bool isConstant = false; ///< The elements lie beyond the array, and take the boundary's constant.
    };

    /// Sets `stretches_` for the piece at `corner`, and returns whether they changed.
    bool moveTo(const Corner& corner);

    void forEachBurst(std::size_t axis, Burst start, const std::function<void(const Burst&)>& visit) const;

    const fusion::Problem& whole_;
    const fusion::Problem& piece_;
    fusion::Array array_;
    std::int64_t elementBytes_;
    Buffer onDevice_;
    backend::Binding binding_;
    std::vector<std::byte> onHost_;

    /// For each axis, where the elements of the current piece lie in the whole array.
    std::vector<std::vector<fusion::Stretch>> stretches_;
};

} // namespace gpuconv
