#include "backend/reference/interpreter.hpp"

#include "backend/reference/checked_memory.hpp"
#include "backend/reference/group_order.hpp"
#include "backend/reference/race_detector.hpp"
#include "ir/spelling.hpp"
#include "support/fail.hpp"

#include <bit>
#include <cmath>
#include <concepts>
#include <cstring>
#include <functional>
#include <numeric>

namespace gpuconv::backend::reference {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Op;
using ir::Scalar;

/// A value in one thread: an integer, or a real widened to double.
using Word = std::uint64_t;

double realOf(Word word) {
    return std::bit_cast<double>(word);
}

std::int64_t integerOf(Word word) {
    return static_cast<std::int64_t>(word);
}

/// A real result as a word, rounded to the precision of `type`.
Word realWord(double value, Scalar type) {
    return std::bit_cast<Word>(type == Scalar::Float32 ? static_cast<double>(static_cast<float>(value))
                                                       : value);
}

/// An integer result as a word. 32-bit results wrap as they would on a device, and are sign-extended.
Word integerWord(Word value, Scalar type) {
    return type == Scalar::Int32 ? static_cast<Word>(static_cast<std::int32_t>(value)) : value;
}

/// Calls a function with as many of a, b and c as it takes.
template <class Function, class Number>
auto callWithOperands(Function function, Number a, Number b, Number c) {
    if constexpr (std::invocable<Function, Number>) {
        return function(a);
    } else if constexpr (std::invocable<Function, Number, Number>) {
        return function(a, b);
    } else {
        return function(a, b, c);
    }
}

/// Rounds to a whole number with ties to even, whatever the host's rounding mode.
double roundToEven(double a) {
    return a - std::remainder(std::isinf(a) ? 0 : a, 1);
}

Word byteOf(double a) {
    return std::isnan(a) ? 0 : static_cast<Word>(roundToEven(std::clamp(a, 0.0, 255.0)));
}

/// The value of 16 bits in IEEE half precision.
double halfOf(Word bits) {
    const auto exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits & 1023);
    const double special = fraction == 0 ? HUGE_VAL : std::nan("");
    const double magnitude =
        exponent == 31 ? special
                       : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

/// The bits of the nearest 16-bit real that has so many bits after the point.
Word sixteenBitsOf(double a, int fractionBits) {
    const int exponents = 1 << (15 - fractionBits);
    const int least = 2 - exponents / 2;
    const Word infinity = static_cast<Word>(exponents - 1) << fractionBits;
    if (!std::isfinite(a)) {
        return std::isnan(a) ? 0x7FFF : infinity + (a < 0 ? 0x8000 : 0);
    }
    const int exponent = std::max(std::ilogb(a), least);
    const auto steps = static_cast<Word>(roundToEven(std::ldexp(std::abs(a), fractionBits - exponent)));
    return std::min((static_cast<Word>(exponent - least) << fractionBits) + steps, infinity) +
           (std::signbit(a) ? 0x8000 : 0);
}

/// Runs a kernel one work-group at a time. The threads of a work-group go through each instruction together.
class Interpreter {
public:
    Interpreter(const ir::Kernel& kernel, const Launch& launch)
        : kernel_(kernel), scalars_(launch.scalars), threads_(kernel.threads), rows_(kernel.code.size()),
          ends_(kernel.code.size()), shared_(kernel.sharedBytes()),
          races_(kernel.sharedBytes() / 4, std::max(kernel.subgroupSize, 1)) {
        auto binding = launch.bindings.begin();
        for (const ir::Buffer& buffer : kernel.buffers) {
            bindings_.push_back(buffer.isShared() ? Binding{&shared_, 0} : *binding++);
        }

        // Each value has a row of words, one for each thread. A load has a row for each scalar of its
        // element, and its `Component`s refer to those rows.
        std::size_t words = 0;
        std::vector<Id> open;
        for (Id id = 0; id < std::ssize(kernel.code); ++id) {
            const Instruction& self = kernel.code[id];
            rows_[id] = self.op == Op::Component ? rows_[self.operands[0]] + self.integer * threads_ : words;
            words += threads_ * (self.op == Op::Load ? kernel.widthOf(self) : 1);
            if (ir::kindOf(self.op) == ir::OpKind::BlockOpening) {
                open.push_back(id);
            } else if (self.op == Op::End) {
                ends_[open.back()] = id;
                open.pop_back();
            }
        }
        words_.resize(words);
        if (std::ranges::count(kernel.code, Op::Count, &Instruction::op) > 0) {
            order_.emplace();
        }
    }

    void runGroup(std::int64_t group) {
        group_ = group;
        races_.startGroup();
        if (order_) {
            order_->startGroup(group);
        }
        std::vector<int> all(threads_);
        std::iota(all.begin(), all.end(), 0);
        run(0, static_cast<Id>(kernel_.code.size()), all);
    }

private:
    /// The numbers of the threads that take part in an instruction.
    using Threads = std::vector<int>;

    /// An instruction's value in each thread. For an absent operand it gives some valid row, to be ignored.
    Word* row(Id id) { return id == ir::none ? words_.data() : words_.data() + rows_[id]; }

    /// Sets an instruction's value in each active thread to a function of its first one, two or three
    /// operands.
    template <class Function>
    void map(Id id, const Threads& active, Function function) {
        const auto& operands = kernel_.code[id].operands;
        const Word* a = row(operands[0]);
        const Word* b = row(operands[1]);
        const Word* c = row(operands[2]);
        Word* result = row(id);
        for (const int thread : active) {
            result[thread] = callWithOperands(function, a[thread], b[thread], c[thread]);
        }
    }

    /// The type of an instruction's first operand, or its own type if it has no operands.
    Scalar operandType(Id id) const {
        const Id first = kernel_.code[id].operands[0];
        return kernel_.code[first == ir::none ? id : first].type;
    }

    bool takesReals(Id id) const { return ir::isReal(operandType(id)); }
    bool givesReal(Id id) const { return ir::isReal(kernel_.code[id].type); }

    [[noreturn]] void refuseTypes(Id id) const {
        const Instruction& self = kernel_.code[id];
        const ir::Spelling& names = ir::spellingOf(Dialect::OpenCl);
        fail(
            ErrorCode::DriverFailed,
            "{}: instruction {} has opcode {}, which does not support an operand of type {} with a result of "
            "type {}",
            kernel_.name, id, static_cast<int>(self.op), names.typeOf(operandType(id)),
            names.typeOf(self.type));
    }

    /// Computes an operation on reals as a function of doubles, and rounds to the instruction's type.
    template <class Function>
    void mapReals(Id id, const Threads& active, Function function) {
        if (!takesReals(id) || !givesReal(id)) {
            refuseTypes(id);
        }
        const Scalar type = kernel_.code[id].type;
        map(id, active, [&](Word a, Word b, Word c) {
            return realWord(callWithOperands(function, realOf(a), realOf(b), realOf(c)), type);
        });
    }

    /// Computes an operation on integers or truth values as a function of words, and wraps the result to the
    /// instruction's type.
    template <class Function>
    void mapIntegers(Id id, const Threads& active, Function function) {
        if (takesReals(id) || givesReal(id)) {
            refuseTypes(id);
        }
        const Scalar type = kernel_.code[id].type;
        map(id, active,
            [&](Word a, Word b, Word c) { return integerWord(callWithOperands(function, a, b, c), type); });
    }

    /// Computes an operation that exists for both reals and integers. `function` takes doubles or words.
    template <class Function>
    void mapNumbers(Id id, const Threads& active, Function function) {
        if (givesReal(id)) {
            mapReals(id, active, function);
        } else {
            mapIntegers(id, active, function);
        }
    }

    /// Compares two reals, or two signed integers.
    template <class Comparison>
    void compare(Id id, const Threads& active, Comparison holds) {
        if (kernel_.code[id].type != Scalar::Bool) {
            refuseTypes(id);
        }
        if (takesReals(id)) {
            map(id, active, [&](Word a, Word b) -> Word { return holds(realOf(a), realOf(b)) ? 1 : 0; });
        } else {
            map(id, active,
                [&](Word a, Word b) -> Word { return holds(integerOf(a), integerOf(b)) ? 1 : 0; });
        }
    }

    void computeConstant(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        const Word value =
            givesReal(id) ? realWord(self.real, self.type) : integerWord(self.integer, self.type);
        map(id, active, [value](Word) { return value; });
    }

    void computeCast(Id id, const Threads& active) {
        const Scalar type = kernel_.code[id].type;
        if (takesReals(id) == givesReal(id)) {
            mapNumbers(id, active, std::identity());
        } else if (givesReal(id)) {
            map(id, active, [type](Word a) { return realWord(static_cast<double>(integerOf(a)), type); });
        } else {
            map(id, active,
                [type](Word a) { return integerWord(static_cast<std::int64_t>(realOf(a)), type); });
        }
    }

    void computeBits(Id id, const Threads& active) {
        if (!takesReals(id) || givesReal(id)) {
            refuseTypes(id);
        }
        const bool isFloat = operandType(id) == Scalar::Float32;
        const int below = kernel_.code[id].op == Op::LowBits ? 0 : 32;
        map(id, active, [isFloat, below](Word a) -> Word {
            return isFloat ? std::bit_cast<std::int32_t>(static_cast<float>(realOf(a)))
                           : static_cast<std::int32_t>(integerOf(a) >> below);
        });
    }

    void computeFromBits(Id id, const Threads& active) {
        if (takesReals(id) || !givesReal(id)) {
            refuseTypes(id);
        }
        const bool isFloat = kernel_.code[id].type == Scalar::Float32;
        map(id, active, [isFloat](Word a, Word b) -> Word {
            return isFloat ? realWord(std::bit_cast<float>(static_cast<std::uint32_t>(a)), Scalar::Float32)
                           : a << 32 | static_cast<std::uint32_t>(b);
        });
    }

    void computePacking(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        if (operandType(id) != Scalar::Float32 || self.type != Scalar::Int32) {
            refuseTypes(id);
        }
        const int count = self.op == Op::PackBytes ? 4 : 2;
        for (const int thread : active) {
            Word word = 0;
            for (int part = 0; part < count; ++part) {
                const double value = realOf(row(self.operands[part])[thread]);
                const Word bits = self.op == Op::PackBytes
                                      ? byteOf(value)
                                      : sixteenBitsOf(value, self.op == Op::PackHalves ? 10 : 7);
                word |= bits << (32 / count * part);
            }
            row(id)[thread] = integerWord(word, Scalar::Int32);
        }
    }

    /// Throws unless `condition` holds, and names the fault, the accessed element and the thread.
    void require(bool condition, const char* fault, const Instruction& access, int thread) {
        if (!condition) {
            fail(ErrorCode::DriverFailed, "{}: {} at {}[{}], in thread {} of work-group {}", kernel_.name,
                 fault, kernel_.buffers[access.buffer].name, integerOf(row(access.operands[0])[thread]),
                 thread, group_);
        }
    }

    /// Checks one thread's access, and gives its byte offset in `memory`.
    std::int64_t checkedOffset(const Instruction& access, const CheckedMemory& memory, int thread) {
        const ir::Buffer& buffer = kernel_.buffers[access.buffer];
        const std::int64_t size =
            access.integer > 0 ? access.integer * bytesOf(access.type) : buffer.elementBytes();
        const std::int64_t index = integerOf(row(access.operands[0])[thread]);
        const std::int64_t offset = bindings_[access.buffer].byteOffset + index * buffer.elementBytes();
        require(index >= 0 && memory.contains(offset, size), "an access out of bounds", access, thread);
        require(offset % size == 0, "a misaligned access", access, thread);

        if (access.op != Op::Store && access.op != Op::Prefetch) {
            require(buffer.isShared() ? races_.isWritten(index) : memory.isWritten(offset, size),
                    "a read of unwritten memory", access, thread);
        }
        if (buffer.isShared()) {
            require(access.op == Op::Load ? races_.read(index, thread) : races_.write(index, thread),
                    "a race", access, thread);
        } else if (order_ && (access.op == Op::Load || access.op == Op::Store)) {
            const GroupOrder::Place element = memory.read(offset);
            require(access.op == Op::Load ? order_->read(element) : order_->write(element),
                    "a race with another work-group", access, thread);
        }
        return offset;
    }

    /// Runs a load, a store or a prefetch on a buffer whose scalars have the type `Stored` in memory.
    template <class Stored>
    void accessAs(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        const int width = kernel_.widthOf(self);
        const auto& memory = static_cast<const CheckedMemory&>(*bindings_[self.buffer].memory);
        using Wide = std::conditional_t<std::is_integral_v<Stored>, std::int64_t, double>;

        for (const int thread : active) {
            const bool happens = row(self.operands[1])[thread] != 0;
            const std::int64_t offset = happens ? checkedOffset(self, memory, thread) : 0;
            for (int component = 0; component < width; ++component) {
                Stored value = 0;
                const std::int64_t at = offset + component * std::int64_t{sizeof value};
                if (self.op == Op::Load) {
                    std::memcpy(&value, memory.read(at), happens ? sizeof value : 0);
                    row(id)[component * threads_ + thread] = std::bit_cast<Word>(Wide{value});
                } else if (happens && self.op == Op::Store) {
                    value =
                        static_cast<Stored>(std::bit_cast<Wide>(row(self.operands[2 + component])[thread]));
                    std::memcpy(memory.write(at, sizeof value), &value, sizeof value);
                }
            }
        }
    }

    void access(Id id, const Threads& active) {
        const ir::Buffer& buffer = kernel_.buffers[kernel_.code[id].buffer];
        switch (kernel_.code[id].integer > 0 ? ir::Packing::None : buffer.packing) {
            case ir::Packing::Int8: return accessAs<std::int8_t>(id, active);
            case ir::Packing::UInt8: return accessAs<std::uint8_t>(id, active);
            case ir::Packing::Int16: return accessAs<std::int16_t>(id, active);
            case ir::Packing::UInt16: return accessAs<std::uint16_t>(id, active);
            case ir::Packing::UInt32: return accessAs<std::uint32_t>(id, active);
            case ir::Packing::None: break;
        }
        switch (buffer.scalar) {
            case Scalar::Float32: return accessAs<float>(id, active);
            case Scalar::Float64: return accessAs<double>(id, active);
            case Scalar::Int64: return accessAs<std::int64_t>(id, active);
            case Scalar::Int32: return accessAs<std::int32_t>(id, active);
            case Scalar::Bool: refuseTypes(id);
        }
    }

    /// Runs a `Count` or an `Await`. Work-groups run one after the other, so an `Await` that had to wait
    /// would never end, and is a fault.
    void useCounter(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        const auto& memory = static_cast<const CheckedMemory&>(*bindings_[self.buffer].memory);
        for (const int thread : active) {
            const std::int64_t offset = checkedOffset(self, memory, thread);
            const std::int64_t bound = integerOf(row(self.operands[1])[thread]);
            std::int32_t counter = 0;
            std::memcpy(&counter, memory.read(offset), sizeof counter);
            if (self.op == Op::Await) {
                require(counter >= bound, "a wait for later work-groups", self, thread);
                if (order_) {
                    order_->await(memory.read(offset));
                }
                continue;
            }
            if (order_) {
                order_->count(memory.read(offset));
            }
            require(counter >= 0 && counter < bound, "a counter out of its range", self, thread);
            row(id)[thread] = counter;
            counter = static_cast<std::int32_t>((counter + 1) % bound);
            std::memcpy(memory.write(offset, sizeof counter), &counter, sizeof counter);
        }
    }

    /// Runs the block of a `Loop`, or of an `If`, which is a loop of 0 or 1 iterations.
    void runBlock(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        if (self.op == Op::Loop) {
            checkRange(self.operands[0], {-INFINITY, static_cast<double>(self.integer)}, active);
        }
        Threads taken = active;
        for (std::int64_t turn = 0; turn < (self.op == Op::Loop ? self.integer : 1); ++turn) {
            std::erase_if(taken,
                          [&](int thread) { return integerOf(row(self.operands[0])[thread]) <= turn; });
            if (taken.empty()) {
                return;
            }
            std::fill_n(row(id), threads_, turn);
            run(id + 1, ends_[id], taken);
        }
    }

    void synchronize(Op barrier, const Threads& active) {
        if (std::ssize(active) != threads_) {
            fail(ErrorCode::DriverFailed, "{}: some threads of work-group {} miss a barrier", kernel_.name,
                 group_);
        }
        if (barrier == Op::SubgroupBarrier) {
            races_.subgroupBarrier();
            return;
        }
        races_.barrier();
        if (order_) {
            order_->barrier();
        }
    }

    void checkRange(Id value, ir::Range range, const Threads& active) {
        for (const int thread : active) {
            const std::int64_t number = integerOf(row(value)[thread]);
            if (static_cast<double>(number) < range.low || static_cast<double>(number) > range.high) {
                fail(ErrorCode::DriverFailed,
                     "{}: instruction {} gives {}, outside its declared range from {} to {}, in thread {} of "
                     "work-group {}",
                     kernel_.name, value, number, range.low, range.high, thread, group_);
            }
        }
    }

    /// Runs one instruction, or for an `If` or a `Loop` its whole block. The switch has no `default`, so that
    /// the compiler reports a new `Op` that is not interpreted yet.
    void execute(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        switch (self.op) {
            case Op::Constant: return computeConstant(id, active);
            case Op::ThreadIndex: return std::iota(row(id), row(id) + threads_, 0);
            case Op::GroupIndex: return mapIntegers(id, active, [&](Word) { return group_; });
            case Op::Argument: return mapIntegers(id, active, [&](Word) { return scalars_[self.integer]; });
            case Op::Misalignment:
                return mapIntegers(id, active, [&](Word) {
                    return bindings_[self.buffer].byteOffset / kernel_.buffers[self.buffer].elementBytes() %
                           16;
                });
            case Op::Cast: return computeCast(id, active);
            case Op::Negate: return mapReals(id, active, std::negate());
            case Op::Add: return mapNumbers(id, active, std::plus());
            case Op::Subtract: return mapReals(id, active, std::minus());
            case Op::Multiply: return mapNumbers(id, active, std::multiplies());
            case Op::MultiplyAdd:
                return mapReals(id, active, [](double a, double b, double c) { return std::fma(a, b, c); });
            case Op::Divide: return mapNumbers(id, active, std::divides());
            case Op::Remainder: return mapIntegers(id, active, std::modulus());
            case Op::Settled: return mapReals(id, active, std::identity());
            case Op::SquareRoot: return mapReals(id, active, [](double a) { return std::sqrt(a); });
            case Op::Round: return mapReals(id, active, [](double a) { return roundToEven(a); });
            case Op::Floor: return mapReals(id, active, [](double a) { return std::floor(a); });
            case Op::Bits:
            case Op::LowBits: return computeBits(id, active);
            case Op::FromBits: return computeFromBits(id, active);
            case Op::PackHalves:
            case Op::PackBFloats:
            case Op::PackBytes: return computePacking(id, active);
            case Op::UnpackHalf:
                return map(id, active, [](Word a) { return realWord(halfOf(a), Scalar::Float32); });
            case Op::ShiftLeft: return mapIntegers(id, active, [](Word a, Word b) { return a << b; });
            case Op::ShiftRight:
                return mapIntegers(id, active, [](Word a, Word b) { return integerOf(a) >> b; });
            case Op::Less: return compare(id, active, std::less());
            case Op::LessOrEqual: return compare(id, active, std::less_equal());
            case Op::Equal: return compare(id, active, std::equal_to());
            case Op::BitXor: return mapIntegers(id, active, std::bit_xor());
            case Op::BitAnd:
            case Op::And: return mapIntegers(id, active, std::bit_and());
            case Op::Or: return mapIntegers(id, active, std::bit_or());
            case Op::Select: return map(id, active, [](Word a, Word b, Word c) { return a != 0 ? b : c; });
            case Op::Opaque:
            case Op::Variable:
            case Op::Read: return mapNumbers(id, active, std::identity());
            case Op::Load:
            case Op::Prefetch:
            case Op::Store: return access(id, active);
            case Op::Count:
            case Op::Await: return useCounter(id, active);
            case Op::Publish:
                if (order_) {
                    order_->publish();
                }
                return;
            case Op::Assign:
                for (const int thread : active) {
                    row(self.operands[0])[thread] = row(self.operands[1])[thread];
                }
                return;
            case Op::If:
            case Op::Loop: return runBlock(id, active);
            case Op::Barrier:
            case Op::SubgroupBarrier: return synchronize(self.op, active);
            case Op::Component: // Its load has filled its row already.
            case Op::End:
            case Op::Comment: return;
        }
    }

    void run(Id first, Id last, const Threads& active) {
        for (Id id = first; id < last; ++id) {
            const Instruction& self = kernel_.code[id];
            execute(id, active);
            if (self.declared) {
                checkRange(self.op == Op::Assign ? self.operands[1] : id, *self.declared, active);
            }
            if (ir::kindOf(self.op) == ir::OpKind::BlockOpening) {
                id = ends_[id];
            }
        }
    }

    const ir::Kernel& kernel_;
    std::span<const std::int64_t> scalars_;
    int threads_;
    std::int64_t group_ = 0;
    std::vector<Binding> bindings_;
    std::vector<Word> words_;       ///< The rows of all values.
    std::vector<std::size_t> rows_; ///< Where each instruction's row starts in `words_`.
    std::vector<Id> ends_;          ///< For each `If` and `Loop`, its matching `End`.
    CheckedMemory shared_;
    RaceDetector races_;
    std::optional<GroupOrder> order_; ///< Present only if the kernel has a `Count`, as a relay does.
};

} // namespace

void interpret(const ir::Kernel& kernel, const Launch& launch) {
    Interpreter interpreter(kernel, launch);
    for (std::int64_t group = 0; group < launch.groups; ++group) {
        interpreter.runGroup(group);
    }
}

} // namespace gpuconv::backend::reference
