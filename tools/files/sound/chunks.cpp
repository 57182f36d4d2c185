#include "files/sound/chunks.hpp"

#include "files/file.hpp"
#include "support/refuse.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace gpuconv::cli {
namespace {

/// A format that is a header, followed by chunks that each have a name, a size and contents.
struct Container {
    std::string_view magic;
    std::endian order;
    int headerBytes = 12;
    int nameBytes = 4;
    int sizeBytes = 4;
    int alignment = 2;
    int countedHeaderBytes = 0; ///< What a chunk's size counts besides its contents.
};

constexpr std::array containers{
    Container{"RIFF", std::endian::little},
    Container{"RIFX", std::endian::big},
    Container{"RF64", std::endian::little},
    Container{"FORM", std::endian::big},
    Container{"riff", std::endian::little, 40, 16, 8, 8, 24},
    Container{"caff", std::endian::big, 8, 4, 8, 1},
    Container{".snd", std::endian::big},
    Container{"dns.", std::endian::little},
};

struct Chunk {
    std::string name;
    std::int64_t start = 0; ///< Of its contents.
    std::int64_t size = 0;  ///< Of its contents, as the file says.
    std::int64_t sizeOffset = 0;
    int sizeBytes = 0;
};

class ChunkReader {
public:
    ChunkReader(InputFile& file, const Container& container) : file_(file), container_(container) {}

    /// The first chunk that has one of these names.
    Chunk find(std::initializer_list<std::string_view> names) {
        for (Chunk chunk = at(container_.headerBytes);; chunk = at(endOf(chunk))) {
            if (std::ranges::find(names, chunk.name) != names.end()) {
                return chunk;
            }
            requireBytes(chunk.size, file_.size() - chunk.start, "a chunk");
        }
    }

    Chunk samples() {
        if (container_.magic == ".snd" || container_.magic == "dns.") {
            return {.start = numberAt(4, 4), .size = numberAt(8, 4), .sizeOffset = 8, .sizeBytes = 4};
        }
        Chunk chunk = find({"data", "SSND", "BODY"});

        // RF64 keeps the size of the samples in the second of the 64-bit fields of its "ds64" chunk.
        if (container_.magic == "RF64") {
            chunk.sizeOffset = find({"ds64"}).start + 8;
            chunk.sizeBytes = 8;
            chunk.size = numberAt(chunk.sizeOffset, 8);
        }
        return chunk;
    }

    /// Whether the end of the file, or another chunk, lies where this chunk says that it ends.
    bool endsCleanly(const Chunk& chunk) {
        if (chunk.size > file_.size() - chunk.start) {
            return false;
        }
        const std::int64_t left = file_.size() - endOf(chunk);
        if (left < container_.nameBytes + container_.sizeBytes) {
            return left <= 0;
        }
        const Chunk next = at(endOf(chunk));
        return next.size <= file_.size() - next.start &&
               std::ranges::all_of(next.name, [](unsigned char c) { return std::isprint(c) != 0; });
    }

private:
    std::int64_t numberAt(std::int64_t offset, int bytes) {
        file_.seek(offset, "the format");
        return unsignedOf(file_.read(bytes, "the format"), container_.order);
    }

    Chunk at(std::int64_t offset) {
        file_.seek(offset, "a chunk");
        Chunk chunk{.name = std::string(textOf(file_.read(4, "the format"))),
                    .start = offset + container_.nameBytes + container_.sizeBytes,
                    .sizeOffset = offset + container_.nameBytes,
                    .sizeBytes = container_.sizeBytes};
        chunk.size = std::max<std::int64_t>(
            numberAt(chunk.sizeOffset, chunk.sizeBytes) - container_.countedHeaderBytes, 0);
        return chunk;
    }

    std::int64_t endOf(const Chunk& chunk) const {
        const int alignment = container_.alignment;
        return chunk.start + (chunk.size + alignment - 1) / alignment * alignment;
    }

    InputFile& file_;
    const Container& container_;
};

const Container* containerOf(InputFile& file) {
    const Bytes magic = file.read(std::min<std::int64_t>(4, file.size()), "its size");
    const auto container = std::ranges::find(containers, textOf(magic), &Container::magic);
    return container == containers.end() ? nullptr : &*container;
}

/// A placeholder says "no samples", or is close to the most that its field holds, signed or unsigned. SoX
/// writes 0x7f000000 to AIFF, and rounds all of its placeholders to whole frames.
bool isPlaceholder(const Chunk& samples) {
    const std::int64_t withoutSamples = samples.name == "SSND" ? 8 : 0;
    const auto isNear = [&](std::int64_t limit) {
        return samples.size >= limit - (1 << 17) && samples.size <= limit + 64;
    };
    return samples.size <= withoutSamples || samples.size >= 1LL << 62 || isNear(0x7f000000) ||
           isNear(1LL << 31) || isNear(1LL << 32);
}

} // namespace

std::optional<Patch> checkSampleLength(const std::filesystem::path& path) {
    InputFile file(path);
    const Container* const container = containerOf(file);
    if (container == nullptr) {
        return std::nullopt;
    }
    ChunkReader chunks(file, *container);
    const Chunk samples = chunks.samples();
    file.seek(samples.start, "the header");
    const std::int64_t present = file.remaining();

    // AU has a standard word for "to the end of the file", which libsndfile follows.
    if (samples.name.empty() && samples.size == 0xffffffff) {
        return std::nullopt;
    }
    if (chunks.endsCleanly(samples)) {
        return std::nullopt;
    }
    if (samples.sizeBytes == 4 && present > 0xffffffff) {
        refuse("it has {} bytes of samples, more than its header can count; convert it to RF64 or FLAC",
               present);
    }
    if (!isPlaceholder(samples)) {
        requireBytes(samples.size, present, "the header");
        return std::nullopt;
    }
    return Patch{samples.sizeOffset, bytesOfUnsigned(present + container->countedHeaderBytes,
                                                     samples.sizeBytes, container->order)};
}

void setWavChannelMask(const std::filesystem::path& path, std::uint32_t mask) {
    constexpr int maskOffset = 20;
    InputFile file(path);
    const Chunk format = ChunkReader(file, containers.front()).find({"fmt "});
    overwrite(path, format.start + maskOffset, textOf(bytesOfUnsigned(mask, 4, std::endian::little)));
}

} // namespace gpuconv::cli
