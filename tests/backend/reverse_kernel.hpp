#pragma once

#include "backend/backend.hpp"
#include "ir/arithmetic.hpp"
#include "ir/printer.hpp"

#include <array>

namespace gpuconv::test {

inline constexpr int reverseGroups = 3;

inline backend::KernelSource sourceOf(ir::Kernel kernel, Dialect dialect) {
    const auto code = std::make_shared<const ir::Kernel>(std::move(kernel));
    return {code->name, ir::print(*code, dialect), code->threads, code->sharedBytes(), code};
}

/// Each work-group reverses a block of `length` floats through shared memory, and adds `addend`.
inline backend::KernelSource reverseKernel(Dialect dialect, int length, int addend = 0, int threads = 32) {
    ir::Builder builder("reverse", threads, reverseGroups);
    const std::int64_t bytes = std::int64_t{4} * reverseGroups * length;
    const int from = builder.addBuffer({.name = "from", .spanBytes = bytes});
    const int to = builder.addBuffer({.name = "to", .written = true, .spanBytes = bytes});
    const int tile = builder.addBuffer({.name = "tile", .written = true, .sharedLength = length});
    const ir::Value start = builder.groupIndex() * length;

    const auto forEachCell = [&](const std::function<void(ir::Value)>& body) {
        builder.repeat((length + threads - 1) / threads, [&](ir::Value round) {
            const ir::Value cell = round * threads + builder.threadIndex();
            builder.when(cell < length, [&] { body(cell); });
        });
    };
    forEachCell([&](ir::Value cell) {
        builder.store(tile, cell * -1 + (length - 1), builder.load(from, start + cell),
                      builder.boolean(true));
    });
    builder.barrier();
    forEachCell([&](ir::Value cell) {
        const ir::Value sum = builder.load(tile, cell).front() + builder.real(addend, ir::Scalar::Float32);
        builder.store(to, start + cell, std::array{sum}, builder.boolean(true));
    });
    return sourceOf(std::move(builder).finish(1), dialect);
}

} // namespace gpuconv::test
