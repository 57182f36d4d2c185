#include "files/sound/sound_file.hpp"

#include "files/file.hpp"
#include "files/sound/chunks.hpp"
#include "files/sound/flac_metadata.hpp"
#include "files/sound/ogg_pages.hpp"
#include "support/refuse.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace gpuconv::cli {
namespace {

[[noreturn]] void refuseUnopened(const SndfileHandle& handle, const std::optional<FlacMetadata>& flac) {
    if (flac && flac->bits != 8 && flac->bits != 16 && flac->bits != 24) {
        refuse(
            "it is FLAC of {} bits a sample, and libsndfile reads only 8, 16 or 24; decode it to WAV first",
            flac->bits);
    }
    if (handle.error() == SF_ERR_UNRECOGNISED_FORMAT) {
        refuse("unknown format: it is no sound that libsndfile reads, and its name does not end in .npy, "
               ".txt, .csv, .tsv, .png, .tif or .tiff");
    }
    refuse("libsndfile cannot open it: {}", handle.strError());
}

/// Of VOC and a few rarer formats, libsndfile says only in its log that they end early.
void requireNoLoggedTruncation(SndfileHandle& handle) {
    std::array<char, 1 << 14> log{};
    handle.command(SFC_GET_LOG_INFO, log.data(), log.size() - 1);
    for (const std::string_view remark : {"ile seems to be truncated", "Seems to be a truncated file"}) {
        if (std::string_view(log.data()).find(remark) != std::string_view::npos) {
            refuse("the file is truncated: it ends in the middle of its samples");
        }
    }
}

/// libsndfile takes the length of a NIST SPHERE file from its size. The header, which is text, has the true
/// one.
void requireWholeSphere(const std::filesystem::path& path, std::int64_t frames) {
    constexpr std::string_view key = "sample_count -i ";
    const std::string header(textOf(InputFile(path).read(1024, "the format")));
    const std::size_t place = header.find(key);
    const std::int64_t promised =
        place == std::string::npos ? 0 : std::strtoll(&header[place + key.size()], nullptr, 10);
    if (promised > frames) {
        refuse("the file is truncated: the header promises {} frames, but only {} follow", promised, frames);
    }
}

Speakers speakersOf(SndfileHandle& handle, const std::optional<FlacMetadata>& flac) {
    const int channels = handle.channels();
    const int container = handle.format() & SF_FORMAT_TYPEMASK;
    if (container == SF_FORMAT_FLAC) {
        return flac && flac->channelMask ? Speakers::fromMask(*flac->channelMask, channels)
                                         : Speakers::ofFlac(channels);
    }
    if (container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64) {
        if (handle.command(SFC_WAVEX_GET_AMBISONIC, nullptr, 0) == SF_AMBISONIC_B_FORMAT) {
            return {.isAmbisonic = true};
        }
    }
    std::vector<int> map(channels);
    if (handle.command(SFC_GET_CHANNEL_MAP_INFO, map.data(), channels * sizeof(int)) == SF_TRUE) {
        return Speakers::fromChannelMap(map);
    }
    return container == SF_FORMAT_OGG ? Speakers::ofOgg(channels) : Speakers{};
}

} // namespace

/// Shows libsndfile a file with a few of its bytes replaced.
struct SoundFile::PatchedStream {
    PatchedStream(const std::filesystem::path& path, Patch given)
        : stream(path, std::ios::binary), size(InputFile(path).size()), patch(std::move(given)) {}

    sf_count_t read(char* target, sf_count_t count) {
        stream.clear();
        const sf_count_t found = stream.seekg(position).read(target, count).gcount();
        const sf_count_t end = std::min(position + found, patch.offset + std::ssize(patch.bytes));
        for (sf_count_t place = std::max(position, patch.offset); place < end; ++place) {
            target[place - position] = static_cast<char>(patch.bytes[place - patch.offset]);
        }
        position += found;
        return found;
    }

    sf_count_t seek(sf_count_t offset, int whence) {
        if (whence == SEEK_END && hidesEnd) {
            return -1;
        }
        if (whence != SEEK_CUR) {
            position = whence == SEEK_END ? size : 0;
        }
        return position += offset;
    }

    static PatchedStream& of(void* self) { return *static_cast<PatchedStream*>(self); }

    std::ifstream stream;
    sf_count_t size;
    Patch patch;
    bool hidesEnd = false;
    sf_count_t position = 0;
    SF_VIRTUAL_IO callbacks{
        .get_filelen = [](void* self) { return of(self).size; },
        .seek = [](sf_count_t offset, int whence, void* self) { return of(self).seek(offset, whence); },
        .read = [](void* target, sf_count_t count,
                   void* self) { return of(self).read(static_cast<char*>(target), count); },
        .write = nullptr,
        .tell = [](void* self) { return of(self).position; }};
};

SoundFile::SoundFile(const std::filesystem::path& path) {
    const std::optional<FlacMetadata> flac = readFlacMetadata(path);
    if (std::optional<Patch> patch = checkSampleLength(path)) {
        stream_ = std::make_unique<PatchedStream>(path, std::move(*patch));
        handle_ = SndfileHandle(stream_->callbacks, stream_.get());
    } else {
        handle_ = SndfileHandle(path.c_str());
    }

    // Where an MPEG stream does not say its length, libsndfile estimates that from the file's size and the
    // first frame's bit rate, and stops there. A stream whose end cannot be sought is read for as long as it
    // lasts.
    const int container = handle_.format() & SF_FORMAT_TYPEMASK;
    if (container == SF_FORMAT_MPEG) {
        stream_ = std::make_unique<PatchedStream>(path, Patch{});
        stream_->hidesEnd = true;
        handle_ = SndfileHandle(stream_->callbacks, stream_.get());
    }
    if (handle_.error() != SF_ERR_NO_ERROR) {
        refuseUnopened(handle_, flac);
    }
    if (container == SF_FORMAT_OGG) {
        requireOneWholeOggStream(path);
    } else if (container == SF_FORMAT_NIST) {
        requireWholeSphere(path, handle_.frames());
    }
    requireNoLoggedTruncation(handle_);
    speakers_ = speakersOf(handle_, flac);
}

SoundFile::~SoundFile() = default;

} // namespace gpuconv::cli
