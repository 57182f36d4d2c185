#pragma once

#include "files/array.hpp"
#include "files/sound/sound_file.hpp"

#include <filesystem>

namespace gpuconv::cli {

/// A sound file that is read from front to back, through libsndfile. Every error names the file.
class SoundReader {
public:
    explicit SoundReader(std::filesystem::path path);

    const ArrayInfo& info() const { return info_; }
    std::int64_t frames() const { return info_.shape.front(); }

    /// The next `count` frames. Memory follows what the file holds, not what its header promises.
    Values read(std::int64_t count);

private:
    /// Up to `count` frames: fewer at the end of the file.
    Values readUpTo(std::int64_t count);

    std::int64_t countFrames();

    std::filesystem::path path_;
    std::unique_ptr<SoundFile> file_;
    ArrayInfo info_;
    std::int64_t framesRead_ = 0;
};

Array readSound(const std::filesystem::path& path);

} // namespace gpuconv::cli
