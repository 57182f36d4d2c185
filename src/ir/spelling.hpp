#pragma once

#include "ir/kernel.hpp"
#include "support/target.hpp"

#include <array>
#include <string>
#include <string_view>

namespace gpuconv::ir {

/// How a dialect writes what the dialects do not share. Entries are fmt patterns; comments give their
/// arguments.
struct Spelling {
    std::array<std::string_view, 5> scalars;          ///< By `Scalar`.
    std::array<std::string_view, 5> vectors;          ///< The same, to be followed by a width.
    std::array<std::string_view, 2> unsignedIntegers; ///< Of 32 and 64 bits.
    std::array<std::string_view, 6> packed;           ///< By `Packing`.
    std::array<std::string_view, 5> suffixes;         ///< Of a literal, by `Scalar`.
    bool castsByCall = false;                         ///< `type(a)`, not `(type)a`.

    // The head of a function. GLSL has a `ShaderInterface` instead.
    std::string_view preamble;
    std::string_view float64Preamble;
    std::string_view signature; ///< name, threads, resident groups
    std::string_view parameter; ///< "const " or nothing, type, restrict or nothing, name
    std::string_view restrict;
    std::string_view bindParameter; ///< name, bytes of an element; may be empty
    std::string_view sharedArray;   ///< type, name, length

    std::string_view argument; ///< name
    std::string_view threadIndex;
    std::string_view groupIndex;
    std::string_view vector; ///< type, scalars

    // For float and for double.
    using Function = std::array<std::string_view, 2>;
    Function multiplyAdd; ///< The operands
    Function squareRoot;
    Function round;
    Function floor;
    Function bits;
    Function fromBits;
    Function settled;  ///< Empty where the compiler keeps the order of real arithmetic anyway.
    Function isNumber; ///< Tests the bits for NaN; empty where comparisons can be trusted with one.

    std::string_view hide;       ///< name of an int; may be empty
    std::string_view prefetch;   ///< address; may be empty
    std::string_view keepRolled; ///< Stands before a loop.
    std::string_view barrier;
    std::string_view subgroupBarrier;
    std::string_view fence; ///< Extends the barrier after it to the arguments; empty where all reach them.

    // Accesses with `Reuse::None`.
    std::string_view loadOnce = "{0}";         ///< element
    std::string_view storeOnce = "{0} = {1};"; ///< element, value

    // GLSL has none of these: its arrays would have to be coherent, which costs more than a relay gains.
    std::string_view count;     ///< counter, period, name of the result
    std::string_view await;     ///< counter, least
    bool awaitsInOrder = false; ///< Else `publish` must follow, as a fence.
    std::string_view publish;

    std::string_view typeOf(Scalar scalar) const { return scalars[static_cast<int>(scalar)]; }
    std::string typeOf(const Buffer& buffer) const;
};

const Spelling& spellingOf(Dialect dialect);

} // namespace gpuconv::ir
