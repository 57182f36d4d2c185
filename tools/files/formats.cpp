#include "files/formats.hpp"

#include "files/file.hpp"
#include "files/npy.hpp"
#include "files/png.hpp"
#include "files/replacement.hpp"
#include "files/sound.hpp"
#include "files/tiff.hpp"
#include "support/refuse.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <system_error>

namespace gpuconv::cli {
namespace {

namespace fs = std::filesystem;

struct Format {
    std::string_view extension;
    Array (*read)(const fs::path&);
    ArrayInfo (*fit)(ArrayInfo);
    void (*write)(const Array&, const fs::path&);
    bool holdsComplex = false;
};

constexpr std::array formats{
    Format{".npy", readNpy, fitToNpy, writeNpy, true}, Format{".wav", readSound, fitToWav, writeWav},
    Format{".flac", readSound, fitToFlac, writeFlac},  Format{".png", readPng, fitToPng, writePng},
    Format{".tif", readTiff, fitToTiff, writeTiff},    Format{".tiff", readTiff, fitToTiff, writeTiff},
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

template <class Action>
auto namingFile(std::string_view verb, const fs::path& path, const Action& action) {
    try {
        return action();
    } catch (const std::system_error& error) {
        refuse("cannot {} {}: {}", verb, path.string(), error.code().message());
    } catch (const std::runtime_error& error) {
        refuse("cannot {} {}: {}", verb, path.string(), error.what());
    }
}

} // namespace

Array readArray(const fs::path& path) {
    return namingFile("read", path, [&] {
        if (InputFile(path).remaining() == 0) {
            refuse("the file is empty");
        }
        return formatOf(path).read(path);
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
    return namingFile("write", path, [&] {
        const Clipping clipping = quantize(array);
        Replacement replacement(path);
        formatOf(path).write(array, replacement.path());
        replacement.commit();
        return clipping;
    });
}

} // namespace gpuconv::cli
