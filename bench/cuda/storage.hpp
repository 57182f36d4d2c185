#pragma once

#include "cuda/kernels.hpp"
#include "cuda/runtime.hpp"
#include "rows.hpp"

#include <algorithm>
#include <functional>

namespace gpuconv::bench {

/// In a bank row the input's spectrum follows those of the kernels, at this element, so that a callback
/// reaches both factors through its one pointer.
inline std::int64_t bankInputOffset(const Row& row) {
    constexpr std::int64_t alignment = 32;
    return (row.kernelItems() * volume(row.spectrumGrid()) + alignment - 1) / alignment * alignment;
}

/// Device memory that is allocated once, and that each row uses in turn.
class Storage {
public:
    explicit Storage(const std::vector<Row>& rows) {
        const auto forAllRows = [&](const std::function<std::int64_t(const Row&)>& bytes) {
            std::int64_t most = 0;
            for (const Row& row : rows) {
                most = std::max(most, bytes(row));
            }
            return allocate(most);
        };
        const auto paddedBytes = [](const Row& row) {
            return row.form == Form::Open ? row.batch * volume(row.transformGrid()) * sizeOf(row.type) : 0;
        };
        const auto factorBytes = [](const Row& row) {
            return (bankInputOffset(row) + (row.form == Form::Bank ? volume(row.spectrumGrid()) : 0)) *
                   row.binBytes();
        };
        const std::int64_t exactBytes = sizeOf(Type::ComplexFloat64);

        input_ = forAllRows([](const Row& row) { return row.inputSize() * sizeOf(row.type); });
        kernel_ = forAllRows([](const Row& row) { return row.kernelSize() * sizeOf(row.type); });
        output_ = forAllRows([](const Row& row) { return row.outputSize() * sizeOf(row.type); });
        exactBatch_ =
            forAllRows([&](const Row& row) { return row.batch * volume(row.transformGrid()) * exactBytes; });
        exactSingle_ = forAllRows([&](const Row& row) { return volume(row.transformGrid()) * exactBytes; });
        factors_ = forAllRows(factorBytes);
        spectrum_ = forAllRows(
            [](const Row& row) { return row.batch * volume(row.spectrumGrid()) * row.binBytes(); });
        paddedInput_ = forAllRows(paddedBytes);
        paddedOutput_ = forAllRows(paddedBytes);
    }

    Array input(const Row& row) const { return samples(input_, row, row.inputItems(), row.grid); }
    Array kernel(const Row& row) const { return samples(kernel_, row, row.kernelItems(), row.taps()); }
    Array output(const Row& row) const { return samples(output_, row, row.batch, row.grid); }

    /// For the reference, in complex double: the operand that has the batch, later the result; and the other.
    Array exactBatch(const Row& row) const {
        return {exactBatch_.get(), true, true, row.batch, row.transformGrid()};
    }
    Array exactSingle(const Row& row) const {
        return {exactSingle_.get(), true, true, 1, row.transformGrid()};
    }

    /// For the peers.
    Array kernelSpectrum(const Row& row) const { return bins(factors_, row, row.kernelItems()); }
    Array spectrum(const Row& row) const { return bins(spectrum_, row, row.batch); }
    Array paddedInput(const Row& row) const {
        return samples(paddedInput_, row, row.batch, row.transformGrid());
    }
    Array paddedOutput(const Row& row) const {
        return samples(paddedOutput_, row, row.batch, row.transformGrid());
    }

    void* bankInputSpectrum(const Row& row) const {
        return static_cast<char*>(factors_.get()) + bankInputOffset(row) * row.binBytes();
    }

private:
    static Array samples(const DeviceMemory& memory, const Row& row, std::int64_t items, Shape extents) {
        return {memory.get(), row.isDouble(), row.isComplex(), items, std::move(extents)};
    }

    static Array bins(const DeviceMemory& memory, const Row& row, std::int64_t items) {
        return {memory.get(), row.isDouble(), true, items, row.spectrumGrid()};
    }

    DeviceMemory input_;
    DeviceMemory kernel_;
    DeviceMemory output_;
    DeviceMemory exactBatch_;
    DeviceMemory exactSingle_;
    DeviceMemory factors_;
    DeviceMemory spectrum_;
    DeviceMemory paddedInput_;
    DeviceMemory paddedOutput_;
};

} // namespace gpuconv::bench
