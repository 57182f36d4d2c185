#pragma once

#include "files/sound/sound_reader.hpp"

#include <gpuconv/convolution_spec.hpp>

namespace gpuconv::cli {

/// Overlapping blocks of a sound, of which one at a time is in memory.
class SoundBlocks {
public:
    /// In frames.
    struct Layout {
        std::int64_t length = 0;
        std::int64_t overlap = 0;

        /// How far before the sound the first block starts: at most an overlap.
        std::int64_t lead = 0;

        /// What lies within an overlap of each end; the sound is longer than that. Further out lie zeros.
        Boundary boundary = Boundary::Zero;
    };

    SoundBlocks(const std::filesystem::path& path, Precision precision, const Layout& layout);

    /// It stays valid until the next call.
    const Values& next();

    /// Among the sound's samples so far.
    std::int64_t nonFinite() const { return nonFinite_; }

private:
    void appendOutside(Values& block, std::int64_t frame) const;

    SoundReader reader_;
    Layout layout_;
    Precision precision_;

    /// The first and the last overlap + 1 frames, if the boundary repeats any.
    Values ends_;

    Values block_;
    std::int64_t position_; ///< The frame after the block.
    std::int64_t nonFinite_ = 0;
};

} // namespace gpuconv::cli
