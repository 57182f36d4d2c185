#include "files/sound_reader.hpp"

#include "files/naming.hpp"
#include "files/sound_subtypes.hpp"
#include "files/wav_chunks.hpp"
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

SndfileHandle open(const std::filesystem::path& path) {
    SndfileHandle file(path.c_str());
    if (file.error() != SF_ERR_NO_ERROR) {
        refuse("it is truncated, damaged or not a WAV or FLAC file: {}", file.strError());
    }
    return file;
}

} // namespace

SoundReader::SoundReader(std::filesystem::path path) : path_(std::move(path)) {
    namingFile("read", path_, [&] {
        requireWholeWav(path_);
        file_ = open(path_);
        info_ = {.medium = Medium::Sound,
                 .hasChannels = file_.channels() > 1,
                 .encoding = encodingOf(file_.format()),
                 .sampleRate = file_.samplerate()};

        // A FLAC stream need not know its length.
        const std::int64_t frames = file_.frames() == SF_COUNT_MAX ? countFrames() : file_.frames();
        if (frames == 0) {
            refuse("the sound is empty: it has no frames");
        }
        info_.shape = info_.hasChannels ? Shape{frames, file_.channels()} : Shape{frames};
    });
}

Values SoundReader::read(std::int64_t count) {
    return namingFile("read", path_, [&] {
        Values samples = readUpTo(count);
        const std::int64_t found = std::ssize(samples) / file_.channels();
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
        const std::int64_t channels = file_.channels();
        for (std::int64_t done = 0, found = 1; done < count && found > 0; done += found) {
            const std::int64_t wanted = std::min(blockFrames, count - done);
            samples.resize((done + wanted) * channels);
            found = file_.readf(&samples[done * channels], wanted);
            if (found > 0 && file_.error() != SF_ERR_NO_ERROR) {
                refuse("the file is truncated or damaged: {}", file_.strError());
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
    file_ = open(path_);
    return samples / file_.channels();
}

Array readSound(const std::filesystem::path& path) {
    SoundReader reader(path);
    return {reader.info(), reader.read(reader.frames())};
}

} // namespace gpuconv::cli
