#pragma once

#include "cuda/kernels.hpp"
#include "cuda/runtime.hpp"
#include "rows.hpp"

#include <algorithm>
#include <functional>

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

/// Device memory that is allocated once, and that each row uses in turn.
class Storage {
public:
    explicit Storage(const std::vector<Row>& rows) {
        using Bytes = std::function<std::int64_t(const Row&)>;
        const auto forAllRows = [&](const Bytes& bytes) {
            std::int64_t most = 0;
            for (const Row& row : rows) {
                most = std::max(most, bytes(row));
            }
            return allocate(most);
        };
        const auto forPipelines = [&](const Bytes& bytes) {
            return forAllRows(
                [&](const Row& row) { return row.hasCufftPeer() && !row.isTransform() ? bytes(row) : 0; });
        };
        const auto paddedBytes = [this](const Row& row) {
            return row.isPadded() ? bytesOf(paddedInput(row)) : 0;
        };

        input_ = forAllRows([this](const Row& row) { return bytesOf(input(row)); });
        kernel_ = forAllRows([this](const Row& row) { return bytesOf(kernel(row)); });
        output_ = forAllRows([this](const Row& row) { return bytesOf(output(row)); });
        exactResult_ = forAllRows([this](const Row& row) { return bytesOf(exactResult(row)); });
        exactFactor_ = forPipelines([this](const Row& row) { return bytesOf(exactFactor(row)); });
        factors_ = forPipelines([](const Row& row) {
            const std::int64_t kept =
                keepsInputSpectrum(row) ? row.inputItems() * volume(row.spectrumGrid()) : 0;
            return (keptSpectrumOffset(row) + kept) * row.binBytes();
        });
        spectrum_ = forPipelines([this](const Row& row) { return bytesOf(spectrum(row)); });
        paddedInput_ = forPipelines(paddedBytes);
        paddedOutput_ = forPipelines(paddedBytes);
    }

    Array input(const Row& row) const {
        return {input_.get(), row.isDouble(), isComplex(row.inputType()), row.inputItems(), row.inputGrid()};
    }
    Array kernel(const Row& row) const { return samples(kernel_, row, row.kernelItems(), row.taps()); }
    Array output(const Row& row) const {
        return {output_.get(), row.isDouble(), isComplex(row.outputType()), row.outputItems(),
                row.outputGrid()};
    }

    /// For the reference, in complex double: the operand that has as many items as the output, later the
    /// result; and the other.
    Array exactResult(const Row& row) const {
        return {exactResult_.get(), true, true, row.outputItems(), row.transformGrid()};
    }
    Array exactFactor(const Row& row) const {
        const std::int64_t items = row.form == Form::Bank ? row.inputItems() : row.kernelItems();
        return {exactFactor_.get(), true, true, items, row.transformGrid()};
    }

    /// For the peers.
    Array kernelSpectrum(const Row& row) const { return bins(factors_, row, row.kernelItems()); }
    Array spectrum(const Row& row) const { return bins(spectrum_, row, row.outputItems()); }
    Array paddedInput(const Row& row) const {
        return samples(paddedInput_, row, row.outputItems(), row.transformGrid());
    }
    Array paddedOutput(const Row& row) const {
        return samples(paddedOutput_, row, row.outputItems(), row.transformGrid());
    }

    Array keptSpectrum(const Row& row) const {
        Array kept = bins(factors_, row, row.inputItems());
        kept.data = static_cast<char*>(kept.data) + keptSpectrumOffset(row) * row.binBytes();
        return kept;
    }

private:
    static std::int64_t bytesOf(const Array& array) {
        return array.items * volume(array.extents) * (array.isDouble ? 8 : 4) * (array.isComplex ? 2 : 1);
    }

    static Array samples(const DeviceMemory& memory, const Row& row, std::int64_t items, Shape extents) {
        return {memory.get(), row.isDouble(), row.isComplex(), items, std::move(extents)};
    }

    static Array bins(const DeviceMemory& memory, const Row& row, std::int64_t items) {
        return {memory.get(), row.isDouble(), true, items, row.spectrumGrid()};
    }

    DeviceMemory input_;
    DeviceMemory kernel_;
    DeviceMemory output_;
    DeviceMemory exactResult_;
    DeviceMemory exactFactor_;
    DeviceMemory factors_;
    DeviceMemory spectrum_;
    DeviceMemory paddedInput_;
    DeviceMemory paddedOutput_;
};

} // namespace gpuconv::bench
