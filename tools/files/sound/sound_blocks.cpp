#include "files/sound/sound_blocks.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

/// The first and the last `count` frames. Not every codec can seek, so it reads what lies between.
Values readEnds(const std::filesystem::path& path, std::int64_t count) {
    constexpr std::int64_t skipped = 1 << 12;
    Values ends = SoundReader(path).read(count);

    SoundReader reader(path);
    for (std::int64_t left = reader.frames() - count; left > 0; left -= skipped) {
        reader.read(std::min(left, skipped));
    }
    ends.append(reader.read(count), 0, ends.size());
    return ends;
}

/// The frame that the boundary repeats at `frame`, which is less than a whole sound away from it.
std::int64_t repeatedAt(std::int64_t frame, std::int64_t frames, Boundary boundary) {
    const bool isBefore = frame < 0;
    switch (boundary) {
        case Boundary::Wrap: return isBefore ? frame + frames : frame - frames;
        case Boundary::Reflect: return (isBefore ? -1 : 2 * frames - 1) - frame;
        case Boundary::Mirror: return (isBefore ? 0 : 2 * frames - 2) - frame;
        default: return isBefore ? 0 : frames - 1;
    }
}

} // namespace

SoundBlocks::SoundBlocks(const std::filesystem::path& path, Precision precision, const Layout& layout)
    : reader_(path), layout_(layout), precision_(precision),
      ends_(layout.boundary == Boundary::Zero ? Values(precision, 0) : readEnds(path, layout.overlap + 1)),
      block_(precision, 0), position_(-layout.lead) {}

const Values& SoundBlocks::next() {
    const std::int64_t channels = reader_.info().channels();
    const std::int64_t kept = block_.size() == 0 ? 0 : layout_.overlap;
    const std::int64_t end = position_ + layout_.length - kept;

    Values block(precision_, 0);
    block.append(block_, block_.size() - kept * channels, kept * channels);
    for (; position_ < 0; ++position_) {
        appendOutside(block, position_);
    }
    if (const std::int64_t inside = std::min(end, reader_.frames()) - position_; inside > 0) {
        const Values samples = reader_.read(inside);
        block.append(samples, 0, samples.size());
        nonFinite_ += samples.countNonFinite();
        position_ += inside;
    }
    for (; position_ < std::min(end, reader_.frames() + layout_.overlap); ++position_) {
        appendOutside(block, position_);
    }
    block.resize(layout_.length * channels);
    position_ = end;
    return block_ = std::move(block);
}

void SoundBlocks::appendOutside(Values& block, std::int64_t frame) const {
    const std::int64_t channels = reader_.info().channels();
    if (layout_.boundary == Boundary::Zero) {
        block.resize(block.size() + channels);
        return;
    }
    const std::int64_t source = repeatedAt(frame, reader_.frames(), layout_.boundary);
    const std::int64_t perEnd = layout_.overlap + 1;
    const std::int64_t inEnds = source < perEnd ? source : source - reader_.frames() + 2 * perEnd;
    block.append(ends_, inEnds * channels, channels);
}

} // namespace gpuconv::cli
