#include "files/npy.hpp"

#include "files/file.hpp"
#include "files/npy_header.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>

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

Bytes toRowMajor(const Bytes& columnMajor, const Shape& shape, std::int64_t elementBytes) {
    Strides strides(shape.size(), elementBytes);
    for (std::size_t axis = 1; axis < shape.size(); ++axis) {
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    }

    Bytes rowMajor(columnMajor.size());
    Shape index(shape.size());
    std::int64_t source = 0;
    for (std::size_t target = 0; target < rowMajor.size(); target += elementBytes) {
        std::copy_n(&columnMajor[source], elementBytes, &rowMajor[target]);

        // The index counts like an odometer, and `source` stays its product with the strides.
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            source += strides[axis];
            if (++index[axis] < shape[axis]) {
                break;
            }
            source -= strides[axis] * std::exchange(index[axis], 0);
        }
    }
    return rowMajor;
}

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

Array readNpy(const std::filesystem::path& path) {
    InputFile file(path);
    auto [info, byteOrder, fortranOrder] = readHeader(file);
    if (info.shape.empty()) {
        info.shape = {1};
    }
    const std::int64_t elements = productOf(info.shape);
    if (elements == 0) {
        refuse("the array is empty: its shape is {}", formatShape(info.shape));
    }

    const auto elementBytes = static_cast<std::int64_t>(info.encoding.bytes()) * (info.isComplex ? 2 : 1);
    Bytes bytes = file.read(productOf({elements, elementBytes}), "the header");
    if (file.remaining() > std::ssize(magic) && textOf(file.read(std::ssize(magic), "its size")) == magic) {
        refuse("it holds several arrays, one after the other; save them as one");
    }
    if (byteOrder != std::endian::native) {
        swapByteOrder(bytes, info.encoding.bytes());
    }
    if (fortranOrder) {
        bytes = toRowMajor(bytes, info.shape, elementBytes);
    }
    return {info, decode(bytes, info.encoding)};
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
