#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A scalar kernel language in static single assignment form, with structured control flow.
namespace gpuconv::ir {

enum class Scalar : std::uint8_t { Bool, Int32, Int64, Float32, Float64 };

constexpr bool isReal(Scalar type) {
    return type == Scalar::Float32 || type == Scalar::Float64;
}

constexpr int bytesOf(Scalar type) {
    return type == Scalar::Int64 || type == Scalar::Float64 ? 8 : 4;
}

/// The operands of each operation are a, b, c and so on.
enum class Op : std::uint8_t {
    // Pure: the result depends on the operands alone.
    Constant,
    ThreadIndex,
    GroupIndex,
    Argument, ///< Number `integer` of the kernel's integer arguments.
    Cast,     ///< A real that is cast to an integer is whole, and within its range.
    Negate,
    Add,
    Subtract,
    Multiply,
    MultiplyAdd, ///< a * b + c, rounded once.
    Divide,      ///< Of reals; or of integers that are not negative, as is `Remainder`.
    Remainder,
    Settled, ///< The real a as it was rounded: no compiler may reorder the arithmetic before it with that
             ///< after.
    SquareRoot,
    Round, ///< To a whole real, with ties to even.
    Floor,
    Bits,     ///< The upper 32 bits of a real.
    FromBits, ///< The real with the upper 32 bits a, and for a double the lower ones b.
    BitAnd,
    ShiftLeft,
    ShiftRight, ///< It keeps the sign.
    Less, ///< This and the next two are false for a NaN, even where the compiler assumes that there is none.
    LessOrEqual,
    Equal,
    And,
    Or,
    Select, ///< a ? b : c
    Lane,   ///< Scalar number `integer` of the load a.

    // These give a value too, but stay where they are.
    Opaque,   ///< a, hidden from the optimiser.
    Load,     ///< Element a of `buffer` if b, else zeros.
    Variable, ///< A mutable scalar that starts as a.
    Read,     ///< The present value of the variable a.

    // Statements.
    Count,    ///< Atomically adds 1 to element a of `buffer`, modulo `b`. Its value is the element before.
    Await,    ///< Waits until element a of `buffer` is at least b, and then sees what was published before.
    Publish,  ///< Orders the stores that this thread has seen before its next `Count`, for all work-groups.
    Store,    ///< Sets element a of `buffer` to c, d, ... if b.
    Prefetch, ///< Hints, if b, that element a of `buffer` will soon be loaded.
    Assign,   ///< Sets the variable a to b.
    If,       ///< Runs up to the matching `End` if a.
    Loop,     ///< Runs up to the matching `End` a times, at most `integer`; its value counts from 0.
    End,
    Barrier,         ///< Orders the work-group's accesses to memory. All threads must reach it.
    SubgroupBarrier, ///< The same among the threads of one subgroup.
    Comment,         ///< Number `integer` of the kernel's comments.
};

/// The groups of operations that the builder, the printer and the interpreter treat alike.
enum class OpKind : std::uint8_t {
    Arithmetic, ///< Pure. If its result is real, a compiler may reorder it with other arithmetic.
    Comparison, ///< Pure. On reals it must be false for a NaN.
    OtherPure,
    Pinned,       ///< Gives a value, but is never merged with an equal instruction. It is dropped if unused.
    BlockOpening, ///< A statement that controls the instructions up to the matching `End`.
    Barrier,      ///< A statement at which threads wait for each other.
    OtherStatement,
};

/// The switch has no `default`, so that the compiler reports a new `Op` that has no kind yet.
constexpr OpKind kindOf(Op op) {
    switch (op) {
        case Op::Cast:
        case Op::Add:
        case Op::Subtract:
        case Op::Multiply:
        case Op::MultiplyAdd:
        case Op::Divide:
        case Op::FromBits: return OpKind::Arithmetic;

        case Op::Less:
        case Op::LessOrEqual:
        case Op::Equal: return OpKind::Comparison;

        case Op::Constant:
        case Op::ThreadIndex:
        case Op::GroupIndex:
        case Op::Argument:
        case Op::Negate:
        case Op::Remainder:
        case Op::Settled:
        case Op::SquareRoot:
        case Op::Round:
        case Op::Floor:
        case Op::Bits:
        case Op::BitAnd:
        case Op::ShiftLeft:
        case Op::ShiftRight:
        case Op::And:
        case Op::Or:
        case Op::Select:
        case Op::Lane: return OpKind::OtherPure;

        case Op::Opaque:
        case Op::Load:
        case Op::Variable:
        case Op::Read: return OpKind::Pinned;

        case Op::If:
        case Op::Loop: return OpKind::BlockOpening;

        case Op::Barrier:
        case Op::SubgroupBarrier: return OpKind::Barrier;

        case Op::Count:
        case Op::Await:
        case Op::Publish:
        case Op::Store:
        case Op::Prefetch:
        case Op::Assign:
        case Op::End:
        case Op::Comment: break;
    }
    return OpKind::OtherStatement;
}

/// Whether the result depends on the operands alone, so that equal instructions can be merged.
constexpr bool isPure(Op op) {
    const OpKind kind = kindOf(op);
    return kind == OpKind::Arithmetic || kind == OpKind::Comparison || kind == OpKind::OtherPure;
}

/// Whether an instruction is there for its effect, and so is kept even if nothing uses its value.
constexpr bool isStatement(Op op) {
    return !isPure(op) && kindOf(op) != OpKind::Pinned;
}

/// The position of an instruction in its kernel, which also names its result.
using Id = std::int32_t;
inline constexpr Id none = -1;

/// Whether memory is worth a place in the cache after an access.
enum class Reuse : std::uint8_t { Likely, None };

/// Bounds on an integer. They are exact up to 2^53, and past that only tell that 64 bits are needed.
struct Range {
    double low = 0;
    double high = 0;

    bool operator==(const Range&) const = default;
};

struct Instruction {
    Op op = Op::Constant;
    Scalar type = Scalar::Int32;
    std::array<Id, 6> operands{none, none, none, none, none, none};
    int buffer = 0;
    std::int64_t integer = 0;
    double real = 0;
    Reuse reuse = Reuse::Likely; ///< Of a load or a store.

    /// The range of an integer, where the builder was told it and could not derive it. Types are chosen and
    /// guards dropped on its word, so the interpreter checks it.
    std::optional<Range> declared;

    bool operator==(const Instruction&) const = default;
};

/// How integers lie in memory. They are loaded into a `Scalar` that holds them all.
enum class Packing : std::uint8_t { None, Int8, UInt8, Int16, UInt16, UInt32 };

constexpr bool isUnsigned(Packing packing) {
    switch (packing) {
        case Packing::UInt8:
        case Packing::UInt16:
        case Packing::UInt32: return true;
        case Packing::None:
        case Packing::Int8:
        case Packing::Int16: break;
    }
    return false;
}

/// An array whose elements are `width` scalars: 1, 2 or 4.
struct Buffer {
    std::string name;
    Scalar scalar = Scalar::Float32;
    int width = 1;
    Packing packing = Packing::None;
    bool written = false;
    bool aliased = false;          ///< Another argument or work-group may reach the same memory.
    std::int64_t sharedLength = 0; ///< Positive for the one array in shared memory; all others are arguments.
    std::int64_t spanBytes = 0;    ///< How far into an argument the kernel may reach; 0 for a small table.

    bool isShared() const { return sharedLength > 0; }
    int elementBytes() const {
        switch (packing) {
            case Packing::Int8:
            case Packing::UInt8: return 1;
            case Packing::Int16:
            case Packing::UInt16: return 2;
            case Packing::UInt32: return 4;
            case Packing::None: break;
        }
        return width * bytesOf(scalar);
    }
};

struct Kernel {
    std::string name;
    int threads = 1;
    int residentGroups = 1; ///< The compiler is asked to leave registers for this many work-groups on a unit.
    int subgroupSize = 0;
    std::vector<Buffer> buffers;
    std::vector<std::string> arguments; ///< The names of its 64-bit integer arguments.
    std::vector<Instruction> code;
    std::vector<std::string> comments;

    bool uses(Scalar type) const {
        return std::ranges::count(buffers, type, &Buffer::scalar) > 0 ||
               std::ranges::count(code, type, &Instruction::type) > 0;
    }

    std::int64_t sharedBytes() const {
        std::int64_t bytes = 0;
        for (const Buffer& buffer : buffers) {
            bytes += buffer.sharedLength * buffer.elementBytes();
        }
        return bytes;
    }
};

} // namespace gpuconv::ir
