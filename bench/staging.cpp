#include "staging.hpp"

#include "parallel.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace gpuconv::bench {

namespace {

/// The value must fit the scalar exactly.
template <class Scalar>
void assign(Scalar& scalar, double value) {
    if constexpr (std::is_same_v<Scalar, BFloat16>) {
        scalar.bits = std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16;
    } else {
        scalar = static_cast<Scalar>(value);
    }
}

template <class Scalar>
double valueOf(Scalar scalar) {
    if constexpr (std::is_same_v<Scalar, BFloat16>) {
        return std::bit_cast<float>(std::uint32_t{scalar.bits} << 16);
    } else {
        return scalar;
    }
}

/// Calls `use` with the memory as an array of the row's real scalars.
template <class Use>
auto withScalars(void* memory, const Row& row, const Use& use) {
    if (row.type == Type::BFloat16) {
        return use(static_cast<BFloat16*>(memory));
    }
    return row.isDouble() ? use(static_cast<double*>(memory)) : use(static_cast<float*>(memory));
}

/// Calls `visit(scalar, index)` on every real scalar of `size` elements, on all cores.
template <class Visit>
void forEachScalar(void* memory, const Row& row, Type type, std::int64_t size, const Visit& visit) {
    constexpr std::size_t blockScalars = 1 << 20;
    const std::size_t count = size * (isComplex(type) ? 2 : 1);

    parallelFor((count + blockScalars - 1) / blockScalars, coreCount(), [&](std::size_t block) {
        withScalars(memory, row, [&](auto* scalars) {
            const std::size_t end = std::min(count, (block + 1) * blockScalars);
            for (std::size_t i = block * blockScalars; i < end; ++i) {
                visit(scalars[i], i);
            }
        });
    });
}

} // namespace

/// The memory is left untouched, so it costs nothing where the rig holds the arrays.
Staging::Staging(const std::vector<Row>& rows) {
    std::int64_t bytes = 0;
    for (const Row& row : rows) {
        bytes = std::max({bytes, row.inputBytes(), row.kernelBytes(), row.outputBytes()});
    }
    memory_.reset(::operator new(bytes));
}

ConstView Staging::random(const Row& row, Operand operand) {
    const std::int64_t size =
        operand == Operand::Kernel ? row.kernelSize() : row.inputItems() * volume(row.grid);
    forEachScalar(memory_.get(), row, row.type, size,
                  [operand, digits = row.digits()](auto& scalar, std::size_t index) {
                      assign(scalar, randomScalar(operand, index, digits));
                  });
    return {memory_.get(), row.type, size};
}

ConstView Staging::poison(const Row& row) {
    forEachScalar(memory_.get(), row, row.outputType(), row.outputSize(), [](auto& scalar, std::size_t) {
        assign(scalar, std::numeric_limits<double>::quiet_NaN());
    });
    return {memory_.get(), row.outputType(), row.outputSize()};
}

std::span<const std::byte> Staging::download(const Buffer& output) {
    output.read(View(memory_.get(), output.type(), output.size()));
    return {static_cast<const std::byte*>(memory_.get()),
            static_cast<std::size_t>(output.size() * sizeOf(output.type()))};
}

bool Staging::isFinite(const Row& row) const {
    std::atomic<bool> finite = true;
    forEachScalar(memory_.get(), row, row.outputType(), row.outputSize(), [&](auto scalar, std::size_t) {
        if (!std::isfinite(valueOf(scalar))) {
            finite.store(false, std::memory_order_relaxed);
        }
    });
    return finite;
}

std::complex<double> Staging::outputAt(const Row& row, std::int64_t index) const {
    return withScalars(memory_.get(), row, [&](const auto* scalars) {
        return isComplex(row.outputType())
                   ? std::complex(valueOf(scalars[2 * index]), valueOf(scalars[2 * index + 1]))
                   : valueOf(scalars[index]);
    });
}

} // namespace gpuconv::bench
