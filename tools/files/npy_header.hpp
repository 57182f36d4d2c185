#pragma once

#include "files/array.hpp"

#include <bit>
#include <string>
#include <string_view>

namespace gpuconv::cli {

/// The Python dictionary at the start of a .npy file.
struct NpyHeader {
    ArrayInfo info;
    std::endian byteOrder = std::endian::native;
    bool fortranOrder = false;
};

NpyHeader parseNpyHeader(std::string_view text);

/// The dictionary of a row-major array of floats in the machine's byte order.
std::string formatNpyHeader(const ArrayInfo& info);

} // namespace gpuconv::cli
