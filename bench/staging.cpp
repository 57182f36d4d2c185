#include "staging.hpp"

#include "parallel.hpp"

#include <cmath>
#include <limits>

namespace gpuconv::bench {

namespace {

/// Calls `visit(scalar, index)` on every float or double of `size` elements, on all cores.
template <class Visit>
void forEachScalar(void* memory, const Row& row, std::int64_t size, const Visit& visit) {
    constexpr std::size_t blockScalars = 1 << 20;
    const std::size_t count = size * (row.isComplex() ? 2 : 1);

    parallelFor((count + blockScalars - 1) / blockScalars, coreCount(), [&](std::size_t block) {
        const auto visitBlock = [&](auto* scalars) {
            const std::size_t end = std::min(count, (block + 1) * blockScalars);
            for (std::size_t i = block * blockScalars; i < end; ++i) {
                visit(scalars[i], i);
            }
        };
        if (row.isDouble()) {
            visitBlock(static_cast<double*>(memory));
        } else {
            visitBlock(static_cast<float*>(memory));
        }
    });
}

} // namespace

/// The memory is left untouched, so it costs nothing where the rig holds the arrays.
Staging::Staging(const std::vector<Row>& rows) {
    std::int64_t bytes = 0;
    for (const Row& row : rows) {
        bytes = std::max(bytes,
                         std::max({row.inputSize(), row.kernelSize(), row.outputSize()}) * sizeOf(row.type));
    }
    memory_.reset(::operator new(bytes));
}

ConstView Staging::random(const Row& row, Operand operand) {
    const std::int64_t size = operand == Operand::Input ? row.inputSize() : row.kernelSize();
    forEachScalar(memory_.get(), row, size, [operand]<class Real>(Real& scalar, std::size_t index) {
        scalar = static_cast<Real>(randomScalar(operand, index, std::is_same_v<Real, double>));
    });
    return {memory_.get(), row.type, size};
}

ConstView Staging::poison(const Row& row) {
    forEachScalar(memory_.get(), row, row.outputSize(), []<class Real>(Real& scalar, std::size_t) {
        scalar = std::numeric_limits<Real>::quiet_NaN();
    });
    return {memory_.get(), row.type, row.outputSize()};
}

std::span<const std::byte> Staging::download(const Buffer& output) {
    output.read(View(memory_.get(), output.type(), output.size()));
    return {static_cast<const std::byte*>(memory_.get()),
            static_cast<std::size_t>(output.size() * sizeOf(output.type()))};
}

bool Staging::isFinite(const Row& row) const {
    std::atomic<bool> finite = true;
    forEachScalar(memory_.get(), row, row.outputSize(), [&](auto scalar, std::size_t) {
        if (!std::isfinite(scalar)) {
            finite.store(false, std::memory_order_relaxed);
        }
    });
    return finite;
}

std::complex<double> Staging::outputAt(const Row& row, std::int64_t index) const {
    const auto scalar = [&](std::int64_t i) -> double {
        return row.isDouble() ? static_cast<const double*>(memory_.get())[i]
                              : static_cast<const float*>(memory_.get())[i];
    };
    return row.isComplex() ? std::complex(scalar(2 * index), scalar(2 * index + 1)) : scalar(index);
}

} // namespace gpuconv::bench
