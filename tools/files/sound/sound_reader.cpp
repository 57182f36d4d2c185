#include "files/sound/sound_reader.hpp"

#include "files/naming.hpp"
#include "files/sound/sound_subtypes.hpp"
#include "support/refuse.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

constexpr std::int64_t blockFrames = 4096;

/// The codecs that are not listed, such as A-law and ADPCM, expand to 16 bits.
Encoding encodingOf(int format) {
    const auto subtype = std::ranges::find(soundSubtypes, format & SF_FORMAT_SUBMASK, &SoundSubtype::code);
    return subtype == soundSubtypes.end() ? Encoding{NumberKind::Signed, 16} : subtype->encoding;
}

} // namespace

SoundReader::SoundReader(std::filesystem::path path) : path_(std::move(path)) {
    namingFile("read", path_, [&] {
        file_ = std::make_unique<SoundFile>(path_);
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
    });
}

Values SoundReader::read(std::int64_t count) {
    return namingFile("read", path_, [&] {
        Values samples = readUpTo(count);
        const std::int64_t found = std::ssize(samples) / info_.channels();
        framesRead_ += found;
        if (found < count) {
            refuse("the file is truncated: the header promises {} frames, but only {} follow", frames(),
                   framesRead_);
        }
        return samples;
    });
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
    file_ = std::make_unique<SoundFile>(path_);
    return samples / info_.channels();
}

Array readSound(const std::filesystem::path& path) {
    SoundReader reader(path);
    return {reader.info(), reader.read(reader.frames())};
}

} // namespace gpuconv::cli
