#include "files/npy.hpp"

#include "files/file.hpp"
#include "files/npy_header.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <utility>

namespace gpuconv::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

NpyHeader readHeader(InputFile& file) {
    if (textOf(file.read(std::ssize(magic), "the format")) != magic) {
        refuse("it is not a NumPy .npy file");
    }
    const Bytes version = file.read(2, "the format");
    if (version[0] < 1 || version[0] > 3) {
        refuse("it has format version {}.{}; versions 1 to 3 are supported", version[0], version[1]);
    }
    const std::int64_t length = unsignedOf(file.read(version[0] == 1 ? 2 : 4, "the format"));
    return parseNpyHeader(textOf(file.read(length, "the header's length")));
}

class NpyReader final : public ArrayReader {
public:
    explicit NpyReader(const std::filesystem::path& path)
        : ArrayReader(path), file_(path), header_(readHeader(file_)),
          start_(file_.size() - file_.remaining()) {
        Shape& shape = header_.info.shape;
        if (shape.empty()) {
            shape = {1};
        }
        if (productOf(shape) == 0) {
            refuse("the array is empty: its shape is {}", formatShape(shape));
        }
        file_.skip(productOf({productOf(shape), elementBytes()}), "the header");
        if (file_.remaining() > std::ssize(magic) &&
            textOf(file_.read(std::ssize(magic), "its size")) == magic) {
            refuse("it holds several arrays, one after the other; save them as one");
        }
    }

    const ArrayInfo& info() const override { return header_.info; }

    bool isColumnMajor() const override { return header_.fortranOrder; }

private:
    std::int64_t elementBytes() const {
        return static_cast<std::int64_t>(header_.info.encoding.bytes()) * header_.info.parts();
    }

    Values readRun(std::int64_t first, std::int64_t count) override {
        file_.seek(start_ + first * elementBytes(), "the header");
        Bytes bytes = file_.read(count * elementBytes(), "the header");
        if (header_.byteOrder != std::endian::native) {
            swapByteOrder(bytes, info().encoding.bytes());
        }
        return decode(bytes, info().encoding);
    }

    InputFile file_;
    NpyHeader header_;
    std::int64_t start_; ///< Of the elements, in bytes.
};

void writeHeader(std::ostream& stream, ArrayInfo info, int bits) {
    info.encoding = {NumberKind::Float, bits};

    // Spaces and a newline pad the header, so that the data start at a multiple of 64 bytes.
    constexpr std::size_t preambleBytes = magic.size() + 4;
    std::string header = formatNpyHeader(info);
    header.append(63 - (preambleBytes + header.size()) % 64, ' ').push_back('\n');

    const Bytes versionAndLength{1, 0, static_cast<std::uint8_t>(header.size()),
                                 static_cast<std::uint8_t>(header.size() >> 8)};
    stream << magic << textOf(versionAndLength) << header;
}

} // namespace

std::unique_ptr<ArrayReader> openNpy(const std::filesystem::path& path) {
    return std::make_unique<NpyReader>(path);
}

ArrayInfo fitToNpy(ArrayInfo result) {
    // An encoding of doubles lets every value through. The writer takes the width from the values.
    result.encoding = {NumberKind::Float, 64};
    return result;
}

void writeNpy(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path) {
    writeFile(path, [&](std::ostream& stream) {
        bool hasHeader = false;
        for (std::optional<Values> piece; stream && (piece = pieces());) {
            piece->visit([&]<class Real>(const std::vector<Real>& numbers) {
                if (!std::exchange(hasHeader, true)) {
                    writeHeader(stream, info, 8 * sizeof(Real));
                }
                stream << std::string_view(reinterpret_cast<const char*>(numbers.data()),
                                           numbers.size() * sizeof(Real));
            });
        }
    });
}

} // namespace gpuconv::cli
