#include "files/image/tiff_directories.hpp"

#include "files/image/stack.hpp"
#include "files/image/tiff_colours.hpp"
#include "files/image/tiff_tags.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>

namespace gpuconv::cli {
namespace {

/// MetaMorph lists the planes of a stack in this tag, and gives only the first a directory.
constexpr std::uint32_t metaMorphPlanesTag = 33629;

std::string describe(const TiffPage& page) {
    ImageSize size = page.size;
    size.pages = 1;
    return fmt::format("{} of {}-bit {}", formatShape(imageInfo(size, page.encoding).shape),
                       page.encoding.bits, page.encoding.isInteger() ? "integers" : "floats");
}

/// Walks through the directories of a file, and checks that the pages that are not previews make one array.
class DirectoryWalk {
public:
    DirectoryWalk(const TiffFile& file, InputFile& bytes, std::string fileName)
        : source_{std::move(fileName)}, bytes_(bytes), file_(file) {}

    TiffContents read() {
        readDirectories();
        ImageSize& size = pages_.size;
        StackLayout layout = readStackLayout(description_, size, source_);
        if (const std::int64_t promised = productOf(layout.extents); promised > size.pages) {
            requirePagesWithoutDirectories(promised);
            size.pages = promised;
        }

        ArrayInfo info =
            imageInfo({.rows = size.rows, .columns = size.columns, .colours = size.colours}, pages_.encoding);
        info.shape.insert(info.shape.begin(), layout.extents.begin(), layout.extents.end());
        info.image = std::move(traits_);
        info.image.colours = std::move(colours_);
        info.image.stack = std::move(layout.stack);
        info.image.privateTags.pages = size.pages;
        info.image.privateTags.rows = size.rows;
        info.image.privateTags.columns = size.columns;
        return {std::move(info), holdsMeasurements(description_), std::move(offsets_),
                std::move(layout.pageOrder)};
    }

private:
    bool isPreview() const {
        return (file_.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0;
    }

    /// A file may list only previews, and hang the image itself below one of them.
    void readDirectories() {
        std::vector<std::uint64_t> belowPreviews;
        std::vector<std::uint64_t> belowFirstPage;
        while (true) {
            if (isPreview() || pages_.size.pages == 0) {
                std::uint16_t count = 0;
                const std::uint64_t* offsets = nullptr;
                TIFFGetField(file_.get(), TIFFTAG_SUBIFD, &count, &offsets);
                std::copy_n(offsets, count, std::back_inserter(isPreview() ? belowPreviews : belowFirstPage));
            }
            readDirectory();
            if (TIFFLastDirectory(file_.get()) != 0) {
                break;
            }
            file_.check(TIFFReadDirectory(file_.get()) == 1);
        }
        requireWholeDirectory();

        for (const std::uint64_t offset : belowPreviews) {
            file_.check(TIFFSetSubDirectory(file_.get(), offset) == 1);
            readDirectory();
        }
        for (const std::uint64_t offset : belowFirstPage) {
            file_.check(TIFFSetSubDirectory(file_.get(), offset) == 1);
            if (!isPreview() && file_.tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH) >= pages_.size.columns) {
                refuse("its first page has a sub-image at least as large, and neither is marked as a "
                       "preview; save the one that you mean by itself");
            }
        }
        if (pages_.size.pages == 0) {
            refuse("it holds only a preview, and not the image itself");
        }
    }

    void readDirectory() {
        const std::int64_t number = directoriesRead_++;
        const char* const description = file_.tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
        if (pages_.size.pages == 0 && description != nullptr && (description_.empty() || !isPreview())) {
            description_ = description;
        }
        if (isPreview()) {
            return;
        }
        source_.directories.push_back(number);
        requireReadablePage();
        TiffPage page = inspectPage(file_, bytes_.size());
        if (pages_.size.pages == 0) {
            readTraitTags(file_, traits_);
        }
        offsets_.push_back(TIFFCurrentDirOffset(file_.get()));
        append(std::move(page));
    }

    void requireReadablePage() const {
        const int compression = file_.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
        if (TIFFIsCODECConfigured(compression) == 0) {
            refuse("it uses compression scheme {}, which this libtiff lacks", compression);
        }
        if (const auto depth = file_.tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1); depth > 1) {
            refuse("it is a volume of depth {} in one page; save it as a stack of pages", depth);
        }
        if (const std::uint32_t planes = file_.privateTag(metaMorphPlanesTag).count; planes > 1) {
            refuse("it is a MetaMorph stack of {} planes, of which libtiff reads one; save it as a stack of "
                   "pages",
                   planes);
        }
        prepareColours(file_);
    }

    /// Adds the page of the current directory.
    void append(TiffPage page) {
        ColourModel colours = interpretColours(file_, page, holdsMeasurements(description_));
        if (pages_.size.pages == 0) {
            pages_ = std::move(page);
            colours_ = std::move(colours);
            return;
        }
        pages_.size.pages += page.size.pages;
        page.size.pages = pages_.size.pages;
        if (page.size != pages_.size || page.encoding != pages_.encoding) {
            refuse("its pages do not make a stack: page 1 is {}, but page {} is {}", describe(pages_),
                   page.size.pages, describe(page));
        }
        const int orientation = file_.tag<std::uint16_t>(TIFFTAG_ORIENTATION, 1);
        if (colours.extras != colours_.extras || colours.showsZeroAsWhite != colours_.showsZeroAsWhite ||
            (orientation != traits_.orientation && orientation != 1)) {
            refuse("its pages do not make a stack: pages 1 and {} differ in orientation, or in what their "
                   "samples mean",
                   page.size.pages);
        }
    }

    /// Classic TIFF cannot point past 4 GiB. ImageJ therefore gives a large stack one directory, and stores
    /// the other pages right after the first one's samples.
    void requirePagesWithoutDirectories(std::int64_t promised) {
        file_.check(TIFFSetSubDirectory(file_.get(), offsets_.front()) == 1);
        const TiffPage page = inspectPage(file_, bytes_.size());
        const auto start = static_cast<std::int64_t>(TIFFGetStrileOffset(file_.get(), 0));
        const std::int64_t allBytes =
            productOf({promised, page.size.rows, page.size.columns, page.size.colours,
                       static_cast<std::int64_t>(page.encoding.bytes())});

        const auto directory = static_cast<std::int64_t>(offsets_.front());
        const bool isPlain =
            file_.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE &&
            TIFFIsTiled(file_.get()) == 0 && page.encoding.bits % 8 == 0 &&
            (page.size.colours == 1 || file_.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_CONTIG);
        if (!isPlain || allBytes > bytes_.size() - start ||
            (directory > start && directory - start < allBytes)) {
            refuse("the file is truncated: its description promises {} images, but it holds fewer", promised);
        }
    }

    /// A directory is a count, its entries, and the offset of the next. Where a file ends inside that offset,
    /// libtiff takes the page for the last one.
    void requireWholeDirectory() {
        const bool isBig = TIFFIsBigTIFF(file_.get()) != 0;
        const std::endian order = TIFFIsBigEndian(file_.get()) != 0 ? std::endian::big : std::endian::little;
        bytes_.seek(static_cast<std::int64_t>(TIFFCurrentDirOffset(file_.get())), "a directory");
        const std::int64_t count = unsignedOf(bytes_.read(isBig ? 8 : 2, "a directory"), order);
        bytes_.skip(count * (isBig ? 20 : 12) + (isBig ? 8 : 4), "a directory");
    }

    PageSource source_;
    std::int64_t directoriesRead_ = 0;
    InputFile& bytes_;
    const TiffFile& file_;
    std::vector<std::uint64_t> offsets_; ///< Of the directories of the pages.

    // Of the first page that is no preview.
    std::string description_;
    ImageTraits traits_;
    ColourModel colours_;

    TiffPage pages_{.size = {.pages = 0}};
};

} // namespace

TiffContents readTiffContents(const TiffFile& file, InputFile& bytes, std::string fileName) {
    return DirectoryWalk(file, bytes, std::move(fileName)).read();
}

} // namespace gpuconv::cli
