#include "files/sound/sound_writer.hpp"

#include "files/file.hpp"
#include "files/sound/chunks.hpp"
#include "files/sound/flac_metadata.hpp"
#include "files/sound/sound_subtypes.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <sndfile.hh>

#include <algorithm>

namespace gpuconv::cli {
namespace {

constexpr int defaultSampleRate = 48000;

int subtypeOf(Encoding encoding) {
    return std::ranges::find(soundSubtypes, encoding, &SoundSubtype::encoding)->code;
}

ArrayInfo fitToSound(ArrayInfo result, std::string_view format, std::int64_t mostChannels) {
    result.hasChannels = result.shape.size() == 2;
    if (result.shape.size() > 2 || result.channels() > mostChannels) {
        refuse("the result is {}, but {} holds frames by at most {} channels; write .npy",
               formatShape(result.shape), format, mostChannels);
    }

    // The depth of other integers says nothing about values in [-1, 1].
    if (result.medium != Medium::Sound) {
        const bool isDouble = result.encoding.exactPrecision() == Precision::Double;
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

/// Channel i of each frame becomes what channel `order[i]` was.
void reorderChannels(Values& frames, const std::vector<int>& order) {
    frames.visit([&]<class Real>(std::vector<Real>& samples) {
        const std::vector<Real> before = samples;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const std::size_t channel = i % order.size();
            samples[i] = before[i - channel + order[channel]];
        }
    });
}

/// FLAC needs a channel mask only for other speakers than those that it implies.
bool needsFlacMask(const ArrayInfo& info) {
    const auto channels = static_cast<int>(info.channels());
    const std::uint32_t monoOrStereo = channels == 1 ? 0x4 : 0x3;
    const std::uint32_t implied = channels > 2 ? Speakers::ofFlac(channels).mask() : monoOrStereo;
    return info.speakers.isAmbisonic || (!info.speakers.bits.empty() && info.speakers.mask() != implied);
}

void encodeSound(const ArrayInfo& info, const Pieces& pieces, int format, std::ostream& stream) {
    SF_VIRTUAL_IO callbacks = streamCallbacks();
    SndfileHandle file(callbacks, &stream, SFM_WRITE, format, static_cast<int>(info.channels()),
                       info.sampleRate);
    if (file.error() != SF_ERR_NO_ERROR) {
        refuse("{}", file.strError());
    }

    if ((format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC) {
        if (needsFlacMask(info)) {
            file.setString(SF_STR_COMMENT, roomForFlacChannelMask().c_str());
        }
    } else if (info.speakers.isAmbisonic) {
        file.command(SFC_WAVEX_SET_AMBISONIC, nullptr, SF_AMBISONIC_B_FORMAT);
    }

    const std::vector<int> order = info.speakers.storageOrder();
    for (std::optional<Values> piece; stream && (piece = pieces());) {
        if (!order.empty()) {
            reorderChannels(*piece, order);
        }
        const sf_count_t written = piece->visit([&](const auto& samples) {
            return info.encoding.isInteger() ? writeAsIntegers(file, samples)
                                             : file.write(samples.data(), std::ssize(samples));
        });
        if (written != std::ssize(*piece) && stream) {
            refuse("{}", file.strError());
        }
    }
}

/// The stream remembers a failed write. libsndfile forgets one that happens as it closes a FLAC file.
void writeSound(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path, int format) {
    writeFile(path, [&](std::ostream& stream) { encodeSound(info, pieces, format, stream); });
}

} // namespace

ArrayInfo fitToWav(ArrayInfo result) {
    return fitToSound(std::move(result), "WAV", 1024);
}

ArrayInfo fitToFlac(ArrayInfo result) {
    result = fitToSound(std::move(result), "FLAC", 8);
    result.encoding = {NumberKind::Signed, std::min(result.encoding.bits, 24)};
    return result;
}

void writeWav(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path) {
    const Encoding encoding = info.encoding;

    // Plain WAV counts bytes in 32 bits, its header included.
    constexpr std::int64_t mostBytes = 0xffff0000;
    const bool fits = productOf(info.shape) * (encoding.bits / 8) <= mostBytes;
    const int subtype = encoding.bits == 8 ? SF_FORMAT_PCM_U8 : subtypeOf(encoding);
    const bool namesSpeakers = info.speakers.isAmbisonic || info.speakers.mask() != 0;
    const int container = namesSpeakers ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
    writeSound(info, pieces, path, (fits ? container : SF_FORMAT_RF64) | subtype);

    // RF64 always has a mask, for which libsndfile would guess the speakers from their number.
    if (namesSpeakers || !fits) {
        setWavChannelMask(path, info.speakers.mask());
    }
}

void writeFlac(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path) {
    writeSound(info, pieces, path, SF_FORMAT_FLAC | subtypeOf(info.encoding));
    if (needsFlacMask(info)) {
        setFlacChannelMask(path, info.speakers.mask());
    }
}

} // namespace gpuconv::cli
