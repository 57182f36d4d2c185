#include "fusion/codegen/shared_tile.hpp"

#include "ir/reals.hpp"

namespace gpuconv::fusion {

ir::Value swizzled(ir::Value cell, const Swizzle& swizzle) {
    return swizzle.mask == 0 ? cell : bitXor(cell, bitAnd(shiftedRight(cell, swizzle.shift), swizzle.mask));
}

SharedTile::Held SharedTile::hold(const Stage& stage, int channels) const {
    ir::Builder& builder = context_.builder;
    Held held{stage.has(Step::Multiply) ? channels : pass_.blockSize(stage), stage.butterfly.bins()};
    const ir::Value zero = builder.real(0, context_.scalar());
    for (std::int64_t left = pass_.rounds(stage) * held.channels * held.bins; left > 0; --left) {
        held.parts.push_back({builder.variable(zero), builder.variable(zero)});
    }
    return held;
}

const std::array<ir::Value, 2>& SharedTile::partsOf(const Held& held, int channel, int k) const {
    return held.parts[(round_.instruction().integer * held.channels + channel) * held.bins + k];
}

ir::Value SharedTile::cell(const ThreadCoord& coord, int k) const {
    const auto strideOf = [&](int d) { return pass_.mapping.cellStrides[d]; };
    const Swizzle& swizzle = pass_.mapping.swizzle;
    if (swizzle.mask == 0) {
        return coord.sumInTile(strideOf, k);
    }
    // The value's offset shares no bits with the first cell, so each can be swizzled by itself.
    const std::int64_t offset = swizzle(k * strideOf(coord.stage().digit));
    return bitXor(swizzled(coord.sumInTile(strideOf, 0), swizzle),
                  context_.builder.integer(offset & swizzle.mask)) +
           (offset & ~std::int64_t{swizzle.mask});
}

ThreadCoord SharedTile::inChannelOrBlock(const ThreadCoord& coord, int input, int output) const {
    return pass_.blockSize(coord.stage()) > 1 ? coord.inBlock(context_.builder.integer(input + output))
                                              : coord.inChannels(input, output);
}

void SharedTile::begin(const Stage& stage) {
    if (pass_.mapping.isSplit) {
        leaving_ = hold(stage, pass_.outputs());
    }
}

Values SharedTile::load(const ThreadCoord& coord, int channel) const {
    ir::Builder& builder = context_.builder;
    Values values(coord.stage().butterfly.bins());
    for (int k = 0; k < std::ssize(values); ++k) {
        if (pass_.mapping.isSplit) {
            const auto [re, im] = partsOf(arrived_, channel, k);
            values[k] = {builder.read(re), builder.read(im)};
        } else {
            const std::vector<ir::Value> parts = builder.load(context_.kernel.tile, cell(coord, k));
            values[k] = {parts[0], parts[1]};
        }
    }
    return values;
}

void SharedTile::store(const ThreadCoord& coord, int channel, const Values& values) const {
    ir::Builder& builder = context_.builder;
    for (int k = 0; k < std::ssize(values); ++k) {
        if (pass_.mapping.isSplit) {
            const auto [re, im] = partsOf(leaving_, channel, k);
            builder.assign(re, values[k].re);
            builder.assign(im, values[k].im);
        } else {
            builder.store(context_.kernel.tile, cell(coord, k), std::array{values[k].re, values[k].im},
                          builder.boolean(true));
        }
    }
}

void SharedTile::barrierAfter(const Stage& stage) const {
    if (pass_.mappingOf(stage).exchange == ExchangeLevel::Subgroup) {
        context_.builder.subgroupBarrier(pass_.mapping.subgroupSize);
    } else {
        context_.builder.barrier();
    }
}

void SharedTile::exchange(const Stage& stage, const ForEachCoord& forEachCoord) {
    if (!pass_.mapping.isSplit) {
        barrierAfter(stage);
        return;
    }
    ir::Builder& builder = context_.builder;
    const Stage& next = *std::next(&stage);
    arrived_ = hold(next, pass_.inputs());

    for (const int part : {0, 1}) {
        forEachCoord(stage, [&](const ThreadCoord& coord) {
            for (int o = 0; o < leaving_.channels; ++o) {
                for (int k = 0; k < leaving_.bins; ++k) {
                    builder.store(context_.kernel.tile, cell(inChannelOrBlock(coord, 0, o), k),
                                  std::array{builder.read(partsOf(leaving_, o, k)[part])},
                                  builder.boolean(true));
                }
            }
        });
        barrierAfter(stage);
        forEachCoord(next, [&](const ThreadCoord& coord) {
            for (int i = 0; i < arrived_.channels; ++i) {
                for (int k = 0; k < arrived_.bins; ++k) {
                    builder.assign(
                        partsOf(arrived_, i, k)[part],
                        builder.load(context_.kernel.tile, cell(inChannelOrBlock(coord, i, 0), k)).front());
                }
            }
        });
        if (part == 0) {
            barrierAfter(stage);
        }
    }
}

} // namespace gpuconv::fusion
