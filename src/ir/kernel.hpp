#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

/// A scalar kernel language in static single assignment form, with structured control flow.
namespace gpuconv::ir {

/// The type of a value. The tables of `Spelling` are indexed by it.
enum class Scalar : std::uint8_t { Bool, Int32, Int64, Float32, Float64 };

constexpr bool isReal(Scalar type) {
    return type == Scalar::Float32 || type == Scalar::Float64;
}

constexpr int bytesOf(Scalar type) {
    return type == Scalar::Int64 || type == Scalar::Float64 ? 8 : 4;
}

/// What an instruction does. The comments call its operands a, b, c and so on; `buffer`, `integer` and `real`
/// are the other fields of `Instruction`. A new operation needs a case in `kindOf`, in the printer and in the
/// interpreter.
enum class Op : std::uint8_t {
    // Pure: the result depends on the operands alone.
    Constant,    ///< The field `real` if the type is real, and otherwise the field `integer`.
    ThreadIndex, ///< The thread's number within its work-group.
    GroupIndex,  ///< The work-group's number within the launch.
    Argument,    ///< The kernel's integer argument at position `integer`.
    /// How many elements the start of `buffer` lies past an address that suits any vector, modulo 16.
    Misalignment,
    Cast, ///< Converts a. A real that is cast to an integer must be whole, and within that type's range.
    Negate,
    Add,
    Subtract,
    Multiply,
    MultiplyAdd, ///< a * b + c, rounded once.
    Divide,      ///< a / b, for reals or for integers that are not negative.
    Remainder,   ///< a % b, for integers that are not negative.
    /// The real a as it was rounded: no compiler may reorder the arithmetic that gives a with the arithmetic
    /// that uses the result.
    Settled,
    SquareRoot,
    Round, ///< The whole real that is nearest to a, with ties to even.
    Floor,
    Bits,     ///< The bits of the float a, or the upper 32 bits of the double a, as an integer.
    LowBits,  ///< The lower 32 bits of the double a, as an integer.
    FromBits, ///< The float with the bits a, or the double with the upper 32 bits a and the lower ones b.
    /// These round floats to narrow types, and give those side by side in a word, with a in the lowest bits.
    /// Like `UnpackHalf`, they need `TargetFeatures::packs`.
    PackHalves,  ///< a and b in IEEE half precision.
    PackBFloats, ///< a and b as bfloat16.
    PackBytes,   ///< a, b, c and d as unsigned bytes, saturated. NaN gives 0.
    UnpackHalf,  ///< The float whose value in IEEE half precision has the 16 bits a.
    BitAnd,
    BitXor,
    ShiftLeft,
    ShiftRight, ///< An arithmetic shift, which keeps the sign.
    /// `Less`, `LessOrEqual` and `Equal` are false for a NaN, even where the compiler assumes that there is
    /// none.
    Less,
    LessOrEqual,
    Equal,
    And,
    Or,
    Select,    ///< a ? b : c
    Component, ///< Scalar number `integer` of the element that the `Load` a has read.

    // Pinned: these give a value too, but stay where they are and are never merged.
    Opaque, ///< A copy of a that the optimiser cannot tell is equal to a.
    /// Element a of `buffer` if b is true, and otherwise zeros. If `integer` is not 0, it is a *vector* of
    /// that many scalars, which starts at element a. See `Builder::loadVector`.
    Load,
    Variable, ///< A mutable scalar that starts as a.
    Read,     ///< The present value of the variable a.

    // Statements: these have an effect, so they are kept even if nothing uses them.
    Count, ///< Atomically adds 1 to element a of `buffer`, modulo b. Gives the element's old value.
    /// Waits until the counter at element a of `buffer` is at least b. The thread then sees the stores that
    /// other threads published before they added to that counter.
    Await,
    /// A fence: all work-groups see the stores that this thread has seen before they see its next `Count`.
    Publish,
    Store,    ///< Sets element a of `buffer`, or the vector that starts there, to c, d, ... if b.
    Prefetch, ///< Hints, if b, that element a of `buffer` will soon be loaded.
    Assign,   ///< Sets the variable a to b.
    If,       ///< Runs the instructions up to the matching `End` if a is true.
    /// Runs the instructions up to the matching `End` a times, where a is at most `integer`. Its value is the
    /// number of the iteration, from 0.
    Loop,
    End,
    Barrier,         ///< Orders the work-group's accesses to memory. All threads must reach it.
    SubgroupBarrier, ///< A barrier that orders accesses only among the threads of each subgroup.
    Comment,         ///< Prints entry `integer` of `Kernel::comments`.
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

/// The group that an operation belongs to. The switch has no `default`, so that the compiler reports a new
/// `Op` that has no kind yet.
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
        case Op::Misalignment:
        case Op::Negate:
        case Op::Remainder:
        case Op::Settled:
        case Op::SquareRoot:
        case Op::Round:
        case Op::Floor:
        case Op::Bits:
        case Op::LowBits:
        case Op::PackHalves:
        case Op::PackBFloats:
        case Op::PackBytes:
        case Op::UnpackHalf:
        case Op::BitAnd:
        case Op::BitXor:
        case Op::ShiftLeft:
        case Op::ShiftRight:
        case Op::And:
        case Op::Or:
        case Op::Select:
        case Op::Component: return OpKind::OtherPure;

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

/// A hint on a load or a store: whether the data will be used again, and so is worth a place in the cache.
enum class Reuse : std::uint8_t { Likely, None };

/// Inclusive bounds on an integer. They are exact up to 2^53, and past that only tell that 64 bits are
/// needed.
struct Range {
    double low = 0;
    double high = 0;

    bool operator==(const Range&) const = default;
};

inline constexpr Range anyWord{-0x1p31, 0x1p31 - 1};

/// One operation of a kernel. `Op` says which fields each operation uses.
struct Instruction {
    Op op = Op::Constant;
    Scalar type = Scalar::Int32; ///< The type of the result, or of what is stored.
    std::array<Id, 6> operands{none, none, none, none, none, none};
    int buffer = 0; ///< A position in `Kernel::buffers`.
    std::int64_t integer = 0;
    double real = 0;
    Reuse reuse = Reuse::Likely; ///< The cache hint of a `Load` or a `Store`.

    /// The range of an integer, where the builder was told it and could not derive it. The builder trusts it
    /// to choose types and to drop bounds checks, so the interpreter checks it. For an `Assign`, it bounds
    /// the assigned value.
    std::optional<Range> declared;

    bool operator==(const Instruction&) const = default;
};

/// The type in memory of integers that are not stored as a `Scalar`. A load widens them to a `Scalar` that
/// holds all their values. `Spelling::packed` is indexed by it.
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

/// An array that a kernel accesses, in device or shared memory. Each element is `width` scalars: 1, 2 or 4.
struct Buffer {
    std::string name;
    Scalar scalar = Scalar::Float32;
    int width = 1;
    Packing packing = Packing::None;
    bool written = false; ///< Whether the kernel writes to it. The builder sets this.
    bool aliased = false; ///< Whether another argument or work-group may reach the same memory.

    /// The number of elements, if this is the kernel's one array in shared memory. It is 0 for all other
    /// buffers, which are arguments of the kernel.
    std::int64_t sharedLength = 0;
    std::int64_t spanBytes = 0; ///< How many bytes of an argument the kernel may reach; 0 for a small table.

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

/// A GPU kernel in this language. `Builder` makes one, and `print` turns it into source.
struct Kernel {
    std::string name;
    int threads = 1; ///< The size of a work-group.

    /// The compiler is asked to leave registers for this many work-groups on one multiprocessor.
    int residentGroups = 1;

    /// The threads that a `SubgroupBarrier` covers; 0 if the kernel has no such barrier.
    int subgroupSize = 0;
    std::vector<Buffer> buffers;
    std::vector<std::string> arguments; ///< The names of the kernel's 64-bit integer arguments.
    std::vector<Instruction> code;
    std::vector<std::string> comments;

    /// How many scalars a `Load` or a `Store` moves.
    int widthOf(const Instruction& access) const {
        return access.integer > 0 ? static_cast<int>(access.integer) : buffers[access.buffer].width;
    }

    /// The scalars in a buffer's vectors, or 0 if the kernel takes its elements only one at a time.
    int vectorWidthOf(int buffer) const {
        const auto found = std::ranges::find_if(code, [&](const Instruction& self) {
            return (self.op == Op::Load || self.op == Op::Store) && self.buffer == buffer && self.integer > 0;
        });
        return found == code.end() ? 0 : widthOf(*found);
    }

    /// Whether any buffer or instruction has this type.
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
