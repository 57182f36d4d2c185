#include "files/image/tiff.hpp"

#include "files/image/tiff_colours.hpp"
#include "files/image/tiff_directories.hpp"
#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

class TiffReader final : public ArrayReader {
public:
    // The m keeps libtiff from mapping the file, all of which would come to count as this process's memory.
    explicit TiffReader(const std::filesystem::path& path)
        : ArrayReader(path), bytes_(path), file_(path, "rm", "it is truncated, damaged or not a TIFF file"),
          contents_(readTiffContents(file_, bytes_, path.filename().string())),
          size_(imageSizeOf(contents_.info)) {
        std::optional<ColourModel>& colours = contents_.info.image.colours;
        if (const auto alpha = contents_.info.image.alphaIndex();
            colours && alpha && !contents_.info.encoding.isInteger()) {
            colours->opaque = findOpaqueLevel(*alpha);
        }
    }

    const ArrayInfo& info() const override { return contents_.info; }

private:
    Values readRun(std::int64_t first, std::int64_t count) override {
        Values run(info().encoding.exactPrecision(), 0);
        for (const std::int64_t end = first + count; first < end;) {
            if (first < bandStart_ || first >= bandStart_ + std::ssize(band_)) {
                loadBandAround(first);
            }
            const std::int64_t taken = std::min(end, bandStart_ + std::ssize(band_)) - first;
            run.append(band_, first - bandStart_, taken);
            first += taken;
        }
        return run;
    }

    /// Float has no greatest value to stand for opaque. It is 1, unless the file's alpha passes that.
    double findOpaqueLevel(std::int64_t alpha) {
        double opaque = 1;
        for (std::int64_t first = 0; first < productOf(contents_.info.shape); first += std::ssize(band_)) {
            loadBandAround(first);
            band_.visit([&](const auto& numbers) {
                for (std::size_t i = alpha; i < numbers.size(); i += size_.colours) {
                    opaque = std::max<double>(opaque, numbers[i]);
                }
            });
        }
        return opaque;
    }

    void loadBandAround(std::int64_t sample) {
        const std::int64_t rowSamples = size_.columns * size_.colours;
        const std::int64_t pageOfArray = sample / rowSamples / size_.rows;
        const std::int64_t page =
            contents_.pageOrder.empty() ? pageOfArray : contents_.pageOrder[pageOfArray];
        const bool hasDirectory = page < std::ssize(contents_.directories);
        turnTo(contents_.directories[hasDirectory ? page : 0]);

        const std::int64_t bandRows = rowsPerBand(file_);
        const std::int64_t firstRow = sample / rowSamples % size_.rows / bandRows * bandRows;
        TiffPage band = hasDirectory ? readStoredBand(file_, firstRow)
                                     : readPlainRows(page * size_.rows + firstRow,
                                                     std::min(bandRows, size_.rows - firstRow));
        interpretColours(file_, band, contents_.holdsMeasurements);
        band_ = decode(band.samples, band.encoding);
        bandStart_ = (pageOfArray * size_.rows + firstRow) * rowSamples;
    }

    void turnTo(std::uint64_t directory) {
        if (directory != directory_) {
            file_.check(TIFFSetSubDirectory(file_.get(), directory) == 1);
            prepareColours(file_);
            directory_ = directory;
        }
    }

    /// Rows of pages that have no directory. They are counted from the top of the first page.
    TiffPage readPlainRows(std::int64_t first, std::int64_t count) {
        TiffPage band = pageWithoutSamples(file_);
        band.size.rows = count;
        const auto rowBytes =
            band.size.columns * band.size.colours * static_cast<std::int64_t>(band.encoding.bytes());
        const auto start = static_cast<std::int64_t>(TIFFGetStrileOffset(file_.get(), 0));
        bytes_.seek(start + first * rowBytes, "its description");
        band.samples = bytes_.read(count * rowBytes, "its description");
        if (TIFFIsByteSwapped(file_.get()) != 0) {
            swapByteOrder(band.samples, band.encoding.bytes());
        }
        return band;
    }

    InputFile bytes_;
    TiffFile file_;
    TiffContents contents_;
    ImageSize size_;
    std::uint64_t directory_ = 0; ///< The offset of the one that libtiff is ready to decode.

    Values band_{Precision::Single, 0};
    std::int64_t bandStart_ = 0; ///< The place of its first sample in the array.
};

} // namespace

std::unique_ptr<ArrayReader> openTiff(const std::filesystem::path& path) {
    return std::make_unique<TiffReader>(path);
}

} // namespace gpuconv::cli
