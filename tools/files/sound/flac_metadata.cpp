#include "files/sound/flac_metadata.hpp"

#include "files/file.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <cstdlib>

namespace gpuconv::cli {
namespace {

constexpr std::string_view maskFieldStart = "WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x";
constexpr std::string_view commentFieldStart = "comment=";
constexpr int maskDigits = 8;

} // namespace

std::optional<FlacMetadata> readFlacMetadata(const std::filesystem::path& path) {
    constexpr int streamInfo = 0;
    constexpr int comments = 4;

    InputFile file(path);
    if (file.size() < 4 || textOf(file.read(4, "the format")) != "fLaC") {
        return std::nullopt;
    }
    FlacMetadata metadata;
    for (bool isLast = false; !isLast;) {
        const Bytes header = file.read(4, "the format");
        const Bytes block = file.read(unsignedOf(std::span(header).subspan(1), std::endian::big), "a block");
        const int type = header[0] & 0x7f;
        isLast = (header[0] & 0x80) != 0;

        if (type == streamInfo && block.size() > 13) {
            metadata.bits = ((block[12] & 1) << 4 | block[13] >> 4) + 1;
        } else if (type == comments) {
            // A field ends with no mark: the length of the next one follows at once, and starts each field.
            const std::string text = lowerCase(textOf(block));
            const std::size_t field = text.find(lowerCase(maskFieldStart));
            if (field != std::string::npos && field >= 4) {
                const std::int64_t length = unsignedOf(std::span(block).subspan(field - 4, 4));
                const std::string digits =
                    text.substr(field + maskFieldStart.size(), length - std::ssize(maskFieldStart));
                metadata.channelMask = std::strtoul(digits.c_str(), nullptr, 16);
            }
        }
    }
    return metadata;
}

std::string roomForFlacChannelMask() {
    std::string room(maskFieldStart.size() + maskDigits - commentFieldStart.size(), '-');
    return room;
}

void setFlacChannelMask(const std::filesystem::path& path, std::uint32_t mask) {
    InputFile file(path);
    const Bytes start = file.read(std::min<std::int64_t>(file.size(), 4096), "its size");
    const std::size_t field =
        lowerCase(textOf(start)).find(std::string(commentFieldStart) + roomForFlacChannelMask());
    if (field == std::string::npos) {
        refuse("this libsndfile cannot give FLAC the channel mask {:#x}; write .wav", mask);
    }
    overwrite(path, static_cast<std::int64_t>(field),
              fmt::format("{}{:0{}X}", maskFieldStart, mask, maskDigits));
}

} // namespace gpuconv::cli
