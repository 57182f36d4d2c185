#pragma once

#include "ir/kernel.hpp"
#include "support/target.hpp"

#include <array>
#include <string>
#include <string_view>

namespace gpuconv::ir {

/// The words of one dialect, wherever the dialects differ. Most entries are fmt patterns, and a comment that
/// starts with "Takes" lists a pattern's arguments in order.
struct Spelling {
    std::array<std::string_view, 5> scalars; ///< The name of each `Scalar`.

    /// The stem of each `Scalar`'s vector types; a width follows it.
    std::array<std::string_view, 5> vectors;
    std::array<std::string_view, 2> unsignedIntegers; ///< The names of the unsigned types of 32 and 64 bits.
    std::array<std::string_view, 6> packed;           ///< The name of each `Packing`'s type.
    std::array<std::string_view, 5> suffixes;         ///< The suffix of a literal of each `Scalar`.
    bool castsByCall = false; ///< Whether a cast is written `type(a)`, and not `(type)a`.

    // The text before a kernel's first instruction. For GLSL, `ShaderInterface` writes that instead.
    std::string_view preamble;
    std::string_view float64Preamble; ///< Follows `preamble` in a kernel that uses doubles.
    std::string_view signature;       ///< Takes the kernel's name, its threads and its resident work-groups.

    /// Declares a buffer argument. Takes "const " or nothing, the type, `restrict` or nothing, and the name.
    std::string_view parameter;
    std::string_view restrict;

    /// A statement that applies a buffer's byte offset; it may be empty. Takes the buffer's name and the
    /// bytes of an element.
    std::string_view bindParameter;
    std::string_view sharedArray; ///< Declares the shared buffer. Takes its type, name and length.

    std::string_view argument; ///< Reads an integer argument. Takes its name.
    std::string_view threadIndex;
    std::string_view groupIndex;
    std::string_view vector; ///< Makes a vector. Takes its type and the list of its scalars.

    // For GLSL, `ShaderInterface` writes these two.
    std::string_view vectorAt;     ///< A vector in memory. Takes its type and its first element.
    std::string_view misalignment; ///< Takes a buffer's name and the bytes of an element.

    /// A function's patterns for float and for double. Each takes the operands.
    using Function = std::array<std::string_view, 2>;
    Function multiplyAdd;
    Function squareRoot;
    Function round;
    Function floor;
    Function bits;
    Function lowBits;
    Function fromBits;

    /// Writes `Op::Settled`. Empty where the compiler keeps the order of real arithmetic anyway.
    Function settled;

    /// Tests by its bits that a real is not NaN. Empty where comparisons can be trusted with a NaN.
    Function isNumber;

    // Statements that declare the result of `Op::PackHalves` and its kin. They take its name and then the
    // operands. They are inline PTX.
    std::string_view packHalves;
    std::string_view packBFloats;
    std::string_view packBytes;
    std::string_view unpackHalf;

    /// A statement that hides an int's value from the optimiser; it may be empty. Takes the variable's name.
    std::string_view hide;
    std::string_view prefetch;   ///< Takes an address. Empty where the dialect has no prefetch.
    std::string_view keepRolled; ///< Stands before a loop, and keeps it from being unrolled.
    std::string_view barrier;
    std::string_view subgroupBarrier;

    /// A barrier that orders device memory too. Empty where every barrier does so.
    std::string_view fencedBarrier;

    // A load and a store with `Reuse::None`. The defaults give the cache no hint.
    std::string_view loadOnce = "{0}";         ///< Takes the element and its type.
    std::string_view storeOnce = "{0} = {1};"; ///< Takes the element, the value and its type.
    bool definesAdvice = false;                ///< Whether those two call the functions of `adviceFunctions`.

    // `Op::Count`, `Op::Await` and `Op::Publish`, by which the work-groups of a relay wait for each other.

    std::string_view count; ///< Takes the counter, its period and the name of the result.
    std::string_view await; ///< Takes the counter and the least value to wait for.
    std::string_view publish;

    std::string_view typeOf(Scalar scalar) const { return scalars[static_cast<int>(scalar)]; }
    std::string typeOf(Scalar scalar, int width) const;
    std::string typeOf(const Buffer& buffer) const;
};

const Spelling& spellingOf(Dialect dialect);

} // namespace gpuconv::ir
