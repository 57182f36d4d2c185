#include "files/block_joiner.hpp"

#include "files/naming.hpp"
#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {

BlockJoiner::BlockJoiner(Tiling tiling, int parts, Precision precision, const std::filesystem::path& output)
    : tiling_(std::move(tiling)), parts_(parts) {
    const Shape block = tiling_.resultBlock();
    while (bandAxis_ + 1 < block.size() && block[bandAxis_] == 1) {
        ++bandAxis_;
    }
    for (std::size_t axis = bandAxis_ + 1; axis < block.size(); ++axis) {
        blocksPerBand_ *= divideRoundingUp(tiling_.result[axis], block[axis]);
    }
    if (blocksPerBand_ > 1) {
        band_ = namingFile("write", output, [&] { return std::make_unique<ScratchFile>(output, precision); });
    }
}

Pieces BlockJoiner::start(Source source) {
    source_ = std::move(source);
    nextBlock_ = bandSize_ = bandGiven_ = 0;
    return [this] { return nextPiece(); };
}

std::optional<Values> BlockJoiner::nextPiece() {
    if (bandGiven_ == bandSize_ && nextBlock_ == tiling_.blockCount()) {
        return std::nullopt;
    }
    if (!band_) {
        return takeBlock();
    }
    if (bandGiven_ == bandSize_) {
        gatherBand();
    }

    // A piece of a block's size has whole pixels or frames, as a block has.
    const std::int64_t count = std::min(productOf(tiling_.resultBlock()) * parts_, bandSize_ - bandGiven_);
    return band_->read(std::exchange(bandGiven_, bandGiven_ + count), count);
}

Values BlockJoiner::takeBlock() {
    const Shape shape = tiling_.resultBlock();
    const Shape kept = tiling_.resultBox(nextBlock_).extents;
    Values values = source_(nextBlock_++);
    if (kept == shape) {
        return values;
    }
    return cutOut(values, shape, {Shape(shape.size()), kept}, parts_);
}

void BlockJoiner::gatherBand() {
    const Box corner = tiling_.resultBox(nextBlock_);
    const Placement start = placeIn(tiling_.result, corner.first);
    for (std::int64_t block = 0; block < blocksPerBand_; ++block) {
        const Box box = tiling_.resultBox(nextBlock_);
        const Values values = takeBlock();
        std::int64_t written = 0;
        forEachRun(tiling_.result, box, [&](std::int64_t first, std::int64_t count) {
            band_->write((first - start.offset) * parts_, values, written, count * parts_);
            written += count * parts_;
        });
    }
    bandSize_ = corner.extents[bandAxis_] * start.strides[bandAxis_] * parts_;
    bandGiven_ = 0;
}

} // namespace gpuconv::cli
