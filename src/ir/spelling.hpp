#pragma once

#include "support/target.hpp"

#include <array>
#include <string_view>

namespace gpuconv::ir {

/// How a dialect writes what the dialects do not share. Entries are fmt patterns; comments give their
/// arguments.
struct Spelling {
    std::array<std::string_view, 5> scalars;          ///< By `Scalar`.
    std::array<std::string_view, 2> unsignedIntegers; ///< Of 32 and 64 bits.
    std::string_view wideSuffix;                      ///< Of a 64-bit literal.
    std::string_view float64Preamble;
    std::string_view signature; ///< name, threads, resident groups
    std::string_view parameter; ///< "const " or nothing, type, restrict or nothing, name
    std::string_view restrict;
    std::string_view bindParameter; ///< name, bytes of an element; may be empty
    std::string_view sharedArray;   ///< type, name, length
    std::string_view threadIndex;
    std::string_view groupIndex;
    std::string_view vector;                     ///< type, scalars
    std::array<std::string_view, 2> multiplyAdd; ///< The function's name, for float and double.
    std::string_view hide;                       ///< name of an int; may be empty
    std::string_view prefetch;                   ///< address; may be empty
    std::string_view barrier;
    std::string_view subgroupBarrier;
};

const Spelling& spellingOf(Dialect dialect);

} // namespace gpuconv::ir
