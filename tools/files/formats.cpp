#include "files/formats.hpp"

#include "files/file.hpp"
#include "files/naming.hpp"
#include "files/npy.hpp"
#include "files/png.hpp"
#include "files/replacement.hpp"
#include "files/sound.hpp"
#include "files/sound_reader.hpp"
#include "files/tiff.hpp"
#include "support/refuse.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace gpuconv::cli {
namespace {

namespace fs = std::filesystem;

struct Format {
    std::string_view extension;
    Array (*read)(const fs::path&);
    ArrayInfo (*fit)(ArrayInfo);
    void (*write)(const ArrayInfo&, const Pieces&, const fs::path&);
    bool holdsComplex = false;
};

/// For a writer that needs all the values at once.
template <void (*write)(const Array&, const fs::path&)>
void writeWhole(const ArrayInfo& info, const Pieces& pieces, const fs::path& path) {
    Array array{info, pieces().value()}; // NOLINT(bugprone-unchecked-optional-access): there is one at least
    while (const std::optional<Values> piece = pieces()) {
        array.values.append(*piece, 0, piece->size());
    }
    write(array, path);
}

constexpr std::array formats{
    Format{".npy", readNpy, fitToNpy, writeNpy, true},
    Format{".wav", readSound, fitToWav, writeWav},
    Format{".flac", readSound, fitToFlac, writeFlac},
    Format{".png", readPng, fitToPng, writeWhole<writePng>},
    Format{".tif", readTiff, fitToTiff, writeWhole<writeTiff>},
    Format{".tiff", readTiff, fitToTiff, writeWhole<writeTiff>},
};

const Format& formatOf(const fs::path& path) {
    std::string extension = path.extension().string();
    std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });

    const auto format = std::ranges::find(formats, extension, &Format::extension);
    if (format == formats.end()) {
        refuse("unknown format; the name must end in .npy, .wav, .flac, .png, .tif or .tiff");
    }
    return *format;
}

void requireContents(const fs::path& path) {
    if (InputFile(path).remaining() == 0) {
        refuse("the file is empty");
    }
}

} // namespace

Array readArray(const fs::path& path) {
    return namingFile("read", path, [&] {
        requireContents(path);
        return formatOf(path).read(path);
    });
}

bool namesSound(const fs::path& path) {
    return namingFile("read", path, [&] {
        requireContents(path);
        return formatOf(path).read == readSound;
    });
}

ArrayInfo fitToFile(const ArrayInfo& result, const fs::path& path) {
    return namingFile("write", path, [&] {
        const Format& format = formatOf(path);
        if (result.isComplex && !format.holdsComplex) {
            refuse("the result is complex, which only .npy can hold");
        }
        requireReplaceable(path);
        return format.fit(result);
    });
}

Clipping writeArray(Array array, const fs::path& path) {
    std::optional<Values> whole = std::move(array.values);
    return writePieces(array.info, [&] { return std::exchange(whole, std::nullopt); }, path);
}

Clipping writePieces(const ArrayInfo& info, const Pieces& pieces, const fs::path& path) {
    Clipping clipping;
    const auto quantized = [&] {
        std::optional<Values> piece = pieces();
        if (piece) {
            quantize(*piece, info, clipping);
        }
        return piece;
    };
    namingFile("write", path, [&] {
        Replacement replacement(path);
        formatOf(path).write(info, quantized, replacement.path());
        replacement.commit();
    });
    return clipping;
}

} // namespace gpuconv::cli
