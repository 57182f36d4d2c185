#include "files/formats.hpp"

#include "files/file.hpp"
#include "files/image/png.hpp"
#include "files/image/tiff.hpp"
#include "files/naming.hpp"
#include "files/npy.hpp"
#include "files/replacement.hpp"
#include "files/sound/sound_reader.hpp"
#include "files/sound/sound_writer.hpp"
#include "files/table.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

namespace fs = std::filesystem;

/// The widest kind of number that a format holds.
enum class Holds { Integers, Floats, Complex };

struct Format {
    std::string_view extension;
    std::unique_ptr<ArrayReader> (*open)(const fs::path&);
    ArrayInfo (*fit)(ArrayInfo) = nullptr; ///< Null if the format is only read.
    void (*write)(const ArrayInfo&, const Pieces&, const fs::path&) = nullptr;
    Holds holds = Holds::Integers;
};

/// For a format whose values can only be read all at once.
class WholeReader final : public ArrayReader {
public:
    WholeReader(const fs::path& path, Array array) : ArrayReader(path), array_(std::move(array)) {}

    const ArrayInfo& info() const override { return array_.info; }

private:
    Values readRun(std::int64_t first, std::int64_t count) override {
        Values run(array_.values.precision(), 0);
        run.append(array_.values, first * info().parts(), count * info().parts());
        return run;
    }

    Array array_;
};

template <Array (*read)(const fs::path&)>
std::unique_ptr<ArrayReader> openWhole(const fs::path& path) {
    return std::make_unique<WholeReader>(path, read(path));
}

/// For a writer that needs all the samples at once.
template <void (*write)(const ArrayInfo&, Bytes, const fs::path&)>
void writeWhole(const ArrayInfo& info, const Pieces& pieces, const fs::path& path) {
    Bytes samples;
    while (const std::optional<Values> piece = pieces()) {
        const Bytes encoded = encode(*piece, info.encoding);
        samples.insert(samples.end(), encoded.begin(), encoded.end());
    }
    write(info, std::move(samples), path);
}

constexpr std::array formats{
    Format{".npy", openNpy, fitToNpy, writeNpy, Holds::Complex},
    Format{".wav", openSound, fitToWav, writeWav, Holds::Floats},
    Format{".flac", openSound, fitToFlac, writeFlac},
    Format{".png", openWhole<readPng>, fitToPng, writeWhole<writePng>},
    Format{".tif", openTiff, fitToTiff, writeTiff, Holds::Floats},
    Format{".tiff", openTiff, fitToTiff, writeTiff, Holds::Floats},
    Format{".txt", openWhole<readTable>},
    Format{".csv", openWhole<readTable>},
    Format{".tsv", openWhole<readTable>},
};

const Format& formatOf(const fs::path& path) {
    static constexpr Format otherSound{"", openSound};
    const auto format = std::ranges::find(formats, lowerCase(path.extension().string()), &Format::extension);
    return format == formats.end() ? otherSound : *format;
}

void requireContents(const fs::path& path) {
    if (InputFile(path).remaining() == 0) {
        refuse("the file is empty");
    }
}

/// A picture is there to be looked at, and nothing looks darker than black or brighter than white. The values
/// of other images are measurements.
bool isPicture(const ArrayInfo& source, const ArrayInfo& stored, const Format& format) {
    if (stored.medium != Medium::Image || source.encoding.kind != NumberKind::Unsigned ||
        source.encoding.bits > 16) {
        return false;
    }
    if (format.holds == Holds::Integers || stored.image.alphaIndex()) {
        return true;
    }
    const bool isRgb = stored.image.colours && stored.image.colours->isRgb;
    return source.medium == Medium::Image &&
           (isRgb || (source.encoding.bits <= 8 && !source.image.stack.isFromMicroscopy()));
}

[[noreturn]] void refuseExcess(const Clipping& clipping, const ArrayInfo& stored) {
    const Range& found = clipping.found;
    const std::string_view wider = stored.medium == Medium::Sound ? ".wav" : ".tif";
    if (clipping.hasNaN) {
        refuse(
            "the result has NaN values, which this format cannot hold; write {} or .npy, or give --clip to "
            "store them as 0",
            wider);
    }
    refuse("the result reaches {:.6g}, outside the {}-bit range of {} to {}; write {} or .npy, or give "
           "--normalize or --clip",
           found.highest - clipping.allowed.highest > clipping.allowed.lowest - found.lowest ? found.highest
                                                                                             : found.lowest,
           stored.encoding.bits, clipping.allowed.lowest, clipping.allowed.highest, wider);
}

/// Floats whose white is 1 would all round to black.
void requireVisible(const ArrayInfo& source, const ArrayInfo& stored, const Range& found) {
    const bool hasFractions = !source.encoding.isInteger() || source.medium == Medium::Sound;
    if (hasFractions && stored.medium == Medium::Image && stored.encoding.isInteger() && found.highest > 0 &&
        found.highest < 1.5) {
        refuse(
            "the result reaches only {:.6g}, which is black where white is {}; write .tif or .npy, or give "
            "--normalize",
            found.highest, stored.encoding.integerRange().highest);
    }
}

/// Gives nothing, and leaves the file alone, if the values need a wider encoding that the format has.
std::optional<Clipping> tryToWrite(const ArrayInfo& source, const ArrayInfo& stored,
                                   const std::function<Pieces()>& start, const fs::path& path,
                                   Excess excess) {
    const Format& format = formatOf(path);
    Quantizer quantizer(source, stored);
    if (excess == Excess::Normalize) {
        quantizer.normalize(start());
    }

    struct TooNarrow {};
    const Clipping& clipping = quantizer.clipping();
    const bool saturates = isPicture(source, stored, format);
    const bool mayClip = excess == Excess::Clip && stored.encoding.isInteger();
    const auto quantized = [&, pieces = start()] {
        std::optional<Values> piece = pieces();
        if (piece) {
            quantizer.apply(*piece);
        }
        if (clipping.count > 0 && !mayClip && (!saturates || clipping.hasNaN)) {
            throw TooNarrow(); // NOLINT(bugprone-std-exception-baseclass): it is caught below
        }
        return piece;
    };

    Replacement replacement(path);
    try {
        format.write(stored, quantized, replacement.path());
    } catch (const TooNarrow&) {
        if (format.holds == Holds::Integers) {
            refuseExcess(clipping, stored);
        }
        return std::nullopt;
    }
    if (excess == Excess::Keep) {
        requireVisible(source, stored, clipping.found);
    }
    replacement.commit();
    return clipping;
}

} // namespace

std::unique_ptr<ArrayReader> openArray(const fs::path& path) {
    return namingFile("read", path, [&] {
        requireContents(path);
        return formatOf(path).open(path);
    });
}

Array readArray(const fs::path& path) {
    const std::unique_ptr<ArrayReader> reader = openArray(path);
    return {reader->info(), reader->readAll()};
}

bool namesSound(const fs::path& path) {
    return namingFile("read", path, [&] {
        requireContents(path);
        return formatOf(path).open == openSound;
    });
}

ArrayInfo fitToFile(const ArrayInfo& result, const fs::path& path) {
    return namingFile("write", path, [&] {
        const Format& format = formatOf(path);
        if (format.fit == nullptr) {
            refuse(
                "unknown format for a result; the name must end in .npy, .wav, .flac, .png, .tif or .tiff");
        }
        if (result.isComplex && format.holds != Holds::Complex) {
            refuse("the result is complex, which only .npy can hold");
        }
        requireReplaceable(path);
        return format.fit(result);
    });
}

Clipping writeArray(const Array& array, const fs::path& path, Excess excess) {
    // A piece is about a million numbers, in whole pixels or frames.
    const std::size_t step = std::max(array.info.channels(), fitToFile(array.info, path).channels()) * 2;
    const std::size_t pieceSize = ((1 << 20) / step + 1) * step;
    const std::size_t size = array.values.size();
    const auto start = [&]() -> Pieces {
        return [&, done = std::size_t{0}]() mutable -> std::optional<Values> {
            if (done == size) {
                return std::nullopt;
            }
            Values piece(array.values.precision(), 0);
            piece.append(array.values, done, std::min(pieceSize, size - done));
            done += piece.size();
            return piece;
        };
    };
    return writePieces(array.info, start, path, excess);
}

Clipping writePieces(const ArrayInfo& info, const std::function<Pieces()>& start, const fs::path& path,
                     Excess excess) {
    ArrayInfo stored = fitToFile(info, path);
    return namingFile("write", path, [&] {
        // Integers widen to floats that hold them all, and floats to doubles, which hold any result.
        while (true) {
            if (const std::optional<Clipping> clipping = tryToWrite(info, stored, start, path, excess)) {
                return *clipping;
            }
            const bool floatWillDo =
                stored.encoding.isInteger() && stored.encoding.exactPrecision() == Precision::Single;
            stored.encoding = {NumberKind::Float, floatWillDo ? 32 : 64};
        }
    });
}

} // namespace gpuconv::cli
