#pragma once

#include "cuda/kernels.hpp"
#include "cuda/runtime.hpp"
#include "rows.hpp"

#include <span>

namespace gpuconv::bench {

/// Where a bin of the input goes into several outputs, a callback needs it where the inverse cannot overwrite
/// it.
inline bool keepsInputSpectrum(const Row& row) {
    return row.form == Form::Bank || row.form == Form::Tensor;
}

/// A spectrum that is kept follows those of the kernels, at this element, so that a callback reaches both
/// factors through its one pointer.
inline std::int64_t keptSpectrumOffset(const Row& row) {
    constexpr std::int64_t alignment = 32;
    return (row.kernelItems() * volume(row.spectrumGrid()) + alignment - 1) / alignment * alignment;
}

/// Device memory that is allocated once, and that each row of a group lays out in turn.
class Storage {
public:
    explicit Storage(std::span<const Row> rows);

    static std::int64_t bytesFor(const Row& row);

    Array input(const Row& row) const;
    Array kernel(const Row& row) const;
    Array output(const Row& row) const;

    /// For the reference, in complex double: the operand that has as many items as the output, later the
    /// result; and the other, which lies over the output and the arrays that a peer writes.
    Array exactResult(const Row& row) const;
    Array exactFactor(const Row& row) const;

    /// For the peers. Only a real row has memory for `spectrum`, and only a padded one for the last two.
    Array kernelSpectrum(const Row& row) const;
    Array keptSpectrum(const Row& row) const;
    Array spectrum(const Row& row) const;
    Array paddedInput(const Row& row) const;
    Array paddedOutput(const Row& row) const;

private:
    void* at(std::int64_t offset) const { return static_cast<char*>(memory_.get()) + offset; }

    DeviceMemory memory_;
};

} // namespace gpuconv::bench
