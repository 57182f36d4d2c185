#pragma once

#include "fusion/problem/pieces.hpp"
#include "runtime/handles.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {

/// The first output of a piece along each axis.
using Corner = std::vector<std::int64_t>;

/// One array of a piece: a dense copy on the host, and another on the device. The whole array is on the host,
/// and is given as the start of each of its parts; null for one that is not read.
class PieceArray {
public:
    PieceArray(const fusion::Problem& whole, const fusion::Problem& piece, fusion::Array array,
               const Device& device);

    std::span<const backend::Binding> bindings() const { return {&binding_, 1}; }

    /// False if the device has this piece already.
    bool upload(backend::Queue& queue, std::span<const std::byte* const> parts, const Corner& corner);
    void download(backend::Queue& queue, std::span<std::byte* const> parts, const Corner& corner);

private:
    /// Elements that are contiguous both in the piece and in the whole array.
    struct Run {
        std::int64_t here = 0;
        std::int64_t there = 0;
        std::int64_t count = 1;
        std::size_t part = 0;
        bool isConstant = false;
    };

    bool moveTo(const Corner& corner);
    void forEachRun(std::size_t axis, Run start, const std::function<void(const Run&)>& visit) const;

    const fusion::Problem& whole_;
    const fusion::Problem& piece_;
    fusion::Array array_;
    std::int64_t elementBytes_;
    Buffer onDevice_;
    backend::Binding binding_;
    std::vector<std::byte> onHost_;
    std::vector<std::vector<fusion::Stretch>> stretches_; ///< Along each axis, of the piece that it holds.
};

} // namespace gpuconv
