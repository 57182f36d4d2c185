#include "files/sound/sound_reader.hpp"

#include "files/sound/sound_file.hpp"
#include "files/sound/sound_subtypes.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

constexpr std::int64_t blockFrames = 4096;

/// The codecs that are not listed, such as A-law and ADPCM, expand to 16 bits.
Encoding encodingOf(int format) {
    const auto subtype = std::ranges::find(soundSubtypes, format & SF_FORMAT_SUBMASK, &SoundSubtype::code);
    return subtype == soundSubtypes.end() ? Encoding{NumberKind::Signed, 16} : subtype->encoding;
}

class SoundReader final : public ArrayReader {
public:
    explicit SoundReader(const std::filesystem::path& path);

    const ArrayInfo& info() const override { return info_; }

private:
    Values readRun(std::int64_t first, std::int64_t count) override;

    /// The next `count` frames.
    Values readFrames(std::int64_t count);

    /// Up to `count` frames: fewer at the end of the file.
    Values readUpTo(std::int64_t count);

    std::int64_t countFrames();
    void startOver();

    std::unique_ptr<SoundFile> file_;
    ArrayInfo info_;
    std::int64_t framesRead_ = 0;
    Values recent_{Precision::Single, 0}; ///< The last of the frames that were read.
};

SoundReader::SoundReader(const std::filesystem::path& path)
    : ArrayReader(path), file_(std::make_unique<SoundFile>(path)) {
    const SndfileHandle& handle = file_->handle();
    const int channels = handle.channels();
    info_ = {.shape = {1, channels},
             .medium = Medium::Sound,
             .hasChannels = channels > 1,
             .encoding = encodingOf(handle.format()),
             .sampleRate = handle.samplerate(),
             .speakers = file_->speakers()};

    // A FLAC or MPEG stream need not know its length.
    const std::int64_t frames = handle.frames() == SF_COUNT_MAX ? countFrames() : handle.frames();
    if (frames == 0) {
        refuse("the sound is empty: it has no frames");
    }
    info_.shape = info_.hasChannels ? Shape{frames, channels} : Shape{frames};
}

Values SoundReader::readRun(std::int64_t first, std::int64_t count) {
    const std::int64_t channels = info_.channels();
    const auto firstRecent = [&] { return framesRead_ * channels - std::ssize(recent_); };
    if (first < firstRecent()) {
        startOver();
    }
    const std::int64_t firstFrame = first / channels;
    while (framesRead_ < firstFrame) {
        recent_ = readFrames(std::min(blockFrames, firstFrame - framesRead_));
    }

    const Precision precision = info_.encoding.exactPrecision();
    if (const std::int64_t missing = divideRoundingUp(first + count, channels) - framesRead_; missing > 0) {
        const std::int64_t kept = (framesRead_ - firstFrame) * channels;
        Values frames(precision, 0);
        frames.append(recent_, recent_.size() - kept, kept);
        const Values added = readFrames(missing);
        frames.append(added, 0, added.size());
        recent_ = std::move(frames);
    }
    Values samples(precision, 0);
    samples.append(recent_, first - firstRecent(), count);
    return samples;
}

Values SoundReader::readFrames(std::int64_t count) {
    Values samples = readUpTo(count);
    const std::int64_t found = std::ssize(samples) / info_.channels();
    framesRead_ += found;
    if (found < count) {
        refuse("the file is truncated: the header promises {} frames, but only {} follow",
               info_.shape.front(), framesRead_);
    }
    return samples;
}

Values SoundReader::readUpTo(std::int64_t count) {
    Values values(info_.encoding.exactPrecision(), 0);
    values.visit([&](auto& samples) {
        const std::int64_t channels = info_.channels();
        for (std::int64_t done = 0, found = 1; done < count && found > 0; done += found) {
            const std::int64_t wanted = std::min(blockFrames, count - done);
            samples.resize((done + wanted) * channels);
            found = file_->handle().readf(&samples[done * channels], wanted);
            if (found > 0 && file_->handle().error() != SF_ERR_NO_ERROR) {
                refuse("the file is truncated or damaged: {}", file_->handle().strError());
            }
            samples.resize((done + found) * channels);
        }
    });
    return values;
}

std::int64_t SoundReader::countFrames() {
    std::int64_t samples = 0;
    while (const std::int64_t found = std::ssize(readUpTo(blockFrames))) {
        samples += found;
    }
    startOver();
    return samples / info_.channels();
}

void SoundReader::startOver() {
    file_ = std::make_unique<SoundFile>(path());
    framesRead_ = 0;
    recent_.resize(0);
}

} // namespace

std::unique_ptr<ArrayReader> openSound(const std::filesystem::path& path) {
    return std::make_unique<SoundReader>(path);
}

} // namespace gpuconv::cli
