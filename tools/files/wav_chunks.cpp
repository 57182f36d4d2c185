#include "files/wav_chunks.hpp"

#include "files/file.hpp"

#include <algorithm>
#include <optional>

namespace gpuconv::cli {

void requireWholeWav(const std::filesystem::path& path) {
    InputFile file(path);
    const auto readName = [&] { return std::string(textOf(file.read(4, "the format"))); };

    const std::string container = readName();
    if (container != "RIFF" && container != "RIFX" && container != "RF64") {
        return;
    }
    file.skip(8, "the format");

    // RF64 keeps the size of the samples in the second of the 64-bit fields of its "ds64" chunk.
    std::optional<std::int64_t> longSize;
    while (true) {
        const std::string name = readName();
        Bytes sizeField = file.read(4, "the format");
        if (container == "RIFX") {
            std::ranges::reverse(sizeField);
        }
        std::int64_t size = littleEndian(sizeField);

        if (name == "data") {
            requireBytes(longSize.value_or(size), file.remaining(), "the header");
            return;
        }
        if (name == "ds64" && size >= 16) {
            file.skip(8, "a chunk");
            longSize = littleEndian(file.read(8, "a chunk"));
            size -= 16;
        }
        file.skip(size + size % 2, "a chunk");
    }
}

} // namespace gpuconv::cli
