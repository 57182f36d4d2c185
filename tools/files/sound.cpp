#include "files/sound.hpp"

#include "files/file.hpp"
#include "files/wav_chunks.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <sndfile.hh>

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

constexpr int defaultSampleRate = 48000;
constexpr std::int64_t blockFrames = 4096;

struct Subtype {
    int code;
    Encoding encoding;
};

constexpr std::array subtypes{
    Subtype{SF_FORMAT_PCM_S8, {NumberKind::Signed, 8}},  Subtype{SF_FORMAT_PCM_U8, {NumberKind::Signed, 8}},
    Subtype{SF_FORMAT_PCM_16, {NumberKind::Signed, 16}}, Subtype{SF_FORMAT_PCM_24, {NumberKind::Signed, 24}},
    Subtype{SF_FORMAT_PCM_32, {NumberKind::Signed, 32}}, Subtype{SF_FORMAT_FLOAT, {NumberKind::Float, 32}},
    Subtype{SF_FORMAT_DOUBLE, {NumberKind::Float, 64}},
};

/// The codecs that are not listed, such as A-law and ADPCM, expand to 16 bits.
Encoding encodingOf(int format) {
    const auto subtype = std::ranges::find(subtypes, format & SF_FORMAT_SUBMASK, &Subtype::code);
    return subtype == subtypes.end() ? Encoding{NumberKind::Signed, 16} : subtype->encoding;
}

int subtypeOf(Encoding encoding) {
    return std::ranges::find(subtypes, encoding, &Subtype::encoding)->code;
}

/// Grows block by block, so that memory follows what the file holds and not what its header promises.
template <class Real>
std::int64_t readFrames(SndfileHandle& file, std::vector<Real>& samples) {
    std::vector<Real> block(static_cast<std::size_t>(blockFrames * file.channels()));
    while (const sf_count_t frames = file.readf(block.data(), blockFrames)) {
        if (file.error() != SF_ERR_NO_ERROR) {
            refuse("the file is truncated or damaged: {}", file.strError());
        }
        samples.insert(samples.end(), block.begin(), block.begin() + frames * file.channels());
    }
    return std::ssize(samples) / file.channels();
}

ArrayInfo fitToSound(ArrayInfo result, std::string_view format, std::int64_t mostChannels) {
    result.hasChannels = result.shape.size() == 2;
    if (result.shape.size() > 2 || result.channels() > mostChannels) {
        refuse("the result is {}, but {} holds frames by at most {} channels; write .npy",
               formatShape(result.shape), format, mostChannels);
    }

    // The depth of other integers says nothing about values in [-1, 1].
    if (result.medium != Medium::Sound) {
        const bool isDouble = !result.encoding.isInteger() && result.encoding.bits > 32;
        result.encoding = {NumberKind::Float, isDouble ? 64 : 32};
    }
    result.medium = Medium::Sound;
    if (result.sampleRate == 0) {
        result.sampleRate = defaultSampleRate;
    }
    return result;
}

/// libsndfile scales floats by 2^(b - 1) when it reads, but by 2^(b - 1) - 1 when it writes. It takes
/// integers as they are, from the top bit down.
template <class Real>
sf_count_t writeAsIntegers(SndfileHandle& file, const std::vector<Real>& samples) {
    std::vector<int> integers(samples.size());
    std::ranges::transform(samples, integers.begin(),
                           [](Real sample) { return static_cast<int>(sample * 0x1p31); });
    return file.write(integers.data(), std::ssize(integers));
}

/// Lets libsndfile write to a `std::ostream`.
SF_VIRTUAL_IO streamCallbacks() {
    static constexpr auto tell = [](void* stream) -> sf_count_t {
        return static_cast<std::ostream*>(stream)->tellp();
    };
    static constexpr auto seek = [](sf_count_t offset, int whence, void* stream) {
        const auto from = whence == SEEK_CUR ? std::ios::cur : std::ios::end;
        return tell(
            &static_cast<std::ostream*>(stream)->seekp(offset, whence == SEEK_SET ? std::ios::beg : from));
    };
    const auto length = [](void* stream) {
        const sf_count_t position = tell(stream);
        const sf_count_t end = seek(0, SEEK_END, stream);
        seek(position, SEEK_SET, stream);
        return end;
    };
    const auto write = [](const void* data, sf_count_t count, void* stream) {
        return static_cast<std::ostream*>(stream)->write(static_cast<const char*>(data), count) ? count : 0;
    };
    return {.get_filelen = length, .seek = seek, .write = write, .tell = tell};
}

void encodeSound(const Array& array, int format, std::ostream& stream) {
    const ArrayInfo& info = array.info;
    SF_VIRTUAL_IO callbacks = streamCallbacks();
    SndfileHandle file(callbacks, &stream, SFM_WRITE, format, static_cast<int>(info.channels()),
                       info.sampleRate);
    if (file.error() != SF_ERR_NO_ERROR) {
        refuse("{}", file.strError());
    }

    const sf_count_t written = array.values.visit([&](const auto& samples) {
        return info.encoding.isInteger() ? writeAsIntegers(file, samples)
                                         : file.write(samples.data(), std::ssize(samples));
    });
    if (written != productOf(info.shape) && stream) {
        refuse("{}", file.strError());
    }
}

/// The stream remembers a failed write. libsndfile forgets one that happens as it closes a FLAC file.
void writeSound(const Array& array, const std::filesystem::path& path, int format) {
    writeFile(path, [&](std::ostream& stream) { encodeSound(array, format, stream); });
}

} // namespace

Array readSound(const std::filesystem::path& path) {
    requireWholeWav(path);
    SndfileHandle file(path.c_str());
    if (file.error() != SF_ERR_NO_ERROR) {
        refuse("it is truncated, damaged or not a WAV or FLAC file: {}", file.strError());
    }

    const Encoding encoding = encodingOf(file.format());
    Values values(encoding.exactPrecision(), 0);
    const std::int64_t frames = values.visit([&](auto& samples) { return readFrames(file, samples); });

    // A FLAC stream need not know its length.
    if (frames < file.frames() && file.frames() != SF_COUNT_MAX) {
        refuse("the file is truncated: the header promises {} frames, but only {} follow", file.frames(),
               frames);
    }
    if (frames == 0) {
        refuse("the sound is empty: it has no frames");
    }

    const bool hasChannels = file.channels() > 1;
    return {{.shape = hasChannels ? Shape{frames, file.channels()} : Shape{frames},
             .medium = Medium::Sound,
             .hasChannels = hasChannels,
             .encoding = encoding,
             .sampleRate = file.samplerate()},
            std::move(values)};
}

ArrayInfo fitToWav(ArrayInfo result) {
    return fitToSound(std::move(result), "WAV", 1024);
}

ArrayInfo fitToFlac(ArrayInfo result) {
    result = fitToSound(std::move(result), "FLAC", 8);
    result.encoding = {NumberKind::Signed, std::min(result.encoding.bits, 24)};
    return result;
}

void writeWav(const Array& array, const std::filesystem::path& path) {
    const Encoding encoding = array.info.encoding;

    // Plain WAV counts bytes in 32 bits, its header included.
    constexpr std::int64_t mostBytes = 0xffff0000;
    const bool fits = productOf(array.info.shape) * (encoding.bits / 8) <= mostBytes;
    const int subtype = encoding.bits == 8 ? SF_FORMAT_PCM_U8 : subtypeOf(encoding);
    writeSound(array, path, (fits ? SF_FORMAT_WAV : SF_FORMAT_RF64) | subtype);
}

void writeFlac(const Array& array, const std::filesystem::path& path) {
    writeSound(array, path, SF_FORMAT_FLAC | subtypeOf(array.info.encoding));
}

} // namespace gpuconv::cli
