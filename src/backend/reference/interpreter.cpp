#include "backend/reference/interpreter.hpp"

#include "backend/reference/checked_memory.hpp"
#include "backend/reference/group_order.hpp"
#include "backend/reference/race_detector.hpp"
#include "support/fail.hpp"

#include <bit>
#include <cmath>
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

Word realWord(double value, Scalar type) {
    return std::bit_cast<Word>(type == Scalar::Float32 ? static_cast<double>(static_cast<float>(value))
                                                       : value);
}

/// 32-bit results wrap as they would on a device.
Word integerWord(Word value, Scalar type) {
    return type == Scalar::Int32 ? static_cast<Word>(static_cast<std::int32_t>(value)) : value;
}

/// Takes the threads of a work-group through each instruction together.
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

        // Each value has a row of words. A load has one for each lane, and its `Lane`s refer to those.
        std::size_t words = 0;
        std::vector<Id> open;
        for (Id id = 0; id < std::ssize(kernel.code); ++id) {
            const Instruction& self = kernel.code[id];
            rows_[id] = self.op == Op::Lane ? rows_[self.operands[0]] + self.integer * threads_ : words;
            words += threads_ * (self.op == Op::Load ? kernel.buffers[self.buffer].width : 1);
            if (self.op == Op::If || self.op == Op::Loop) {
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
    using Threads = std::vector<int>;

    Word* row(Id id) { return id == ir::none ? words_.data() : words_.data() + rows_[id]; }

    /// Sets an instruction's value in each active thread to a function of its first three operands.
    template <class Function>
    void map(Id id, const Threads& active, Function function) {
        const auto& operands = kernel_.code[id].operands;
        const Word* a = row(operands[0]);
        const Word* b = row(operands[1]);
        const Word* c = row(operands[2]);
        Word* result = row(id);
        for (const int thread : active) {
            result[thread] = function(a[thread], b[thread], c[thread]);
        }
    }

    void computeReal(Id id, const Threads& active) {
        const Scalar type = kernel_.code[id].type;
        const auto with = [&](auto function) {
            map(id, active, [&](Word a, Word b, Word c) {
                return realWord(function(realOf(a), realOf(b), realOf(c)), type);
            });
        };
        switch (kernel_.code[id].op) {
            case Op::Constant: return with([&](double, double, double) { return kernel_.code[id].real; });
            case Op::Negate: return with([](double a, double, double) { return -a; });
            case Op::Add: return with([](double a, double b, double) { return a + b; });
            case Op::Subtract: return with([](double a, double b, double) { return a - b; });
            case Op::Multiply: return with([](double a, double b, double) { return a * b; });
            case Op::MultiplyAdd: return with([](double a, double b, double c) { return std::fma(a, b, c); });
            case Op::Divide: return with([](double a, double b, double) { return a / b; });
            case Op::SquareRoot: return with([](double a, double, double) { return std::sqrt(a); });
            case Op::Round:
                return with(
                    [](double a, double, double) { return a - std::remainder(std::isinf(a) ? 0 : a, 1); });
            case Op::Floor: return with([](double a, double, double) { return std::floor(a); });
            default: return with([](double a, double, double) { return a; });
        }
    }

    /// The instructions between reals and integers or truth values.
    void computeMixed(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        const bool isNarrow =
            self.type == Scalar::Float32 || kernel_.code[self.operands[0]].type == Scalar::Float32;
        map(id, active, [&](Word a, Word b, Word) -> Word {
            switch (self.op) {
                case Op::Less: return realOf(a) < realOf(b) ? 1 : 0;
                case Op::LessOrEqual: return realOf(a) <= realOf(b) ? 1 : 0;
                case Op::Equal: return realOf(a) == realOf(b) ? 1 : 0;
                case Op::Bits:
                    return isNarrow ? std::bit_cast<std::int32_t>(static_cast<float>(realOf(a)))
                                    : integerOf(a) >> 32;
                case Op::FromBits:
                    return isNarrow ? realWord(std::bit_cast<float>(static_cast<std::uint32_t>(a)), self.type)
                                    : a << 32 | static_cast<std::uint32_t>(b);
                default:
                    return ir::isReal(self.type)
                               ? realWord(static_cast<double>(integerOf(a)), self.type)
                               : integerWord(static_cast<std::int64_t>(realOf(a)), self.type);
            }
        });
    }

    void compute(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        if (self.operands[0] != ir::none &&
            ir::isReal(kernel_.code[self.operands[0]].type) != ir::isReal(self.type)) {
            computeMixed(id, active);
        } else {
            ir::isReal(self.type) ? computeReal(id, active) : computeInteger(id, active);
        }
    }

    void computeInteger(Id id, const Threads& active) {
        const Scalar type = kernel_.code[id].type;
        const auto with = [&](auto function) {
            map(id, active, [&](Word a, Word b, Word) { return integerWord(function(a, b), type); });
        };
        switch (kernel_.code[id].op) {
            case Op::Constant: return with([&](Word, Word) { return kernel_.code[id].integer; });
            case Op::GroupIndex: return with([&](Word, Word) { return group_; });
            case Op::Argument: return with([&](Word, Word) { return scalars_[kernel_.code[id].integer]; });
            case Op::Add: return with(std::plus());
            case Op::Multiply: return with(std::multiplies());
            case Op::Divide: return with(std::divides());
            case Op::Remainder: return with(std::modulus());
            case Op::Less: return with([](Word a, Word b) { return integerOf(a) < integerOf(b); });
            case Op::Equal: return with(std::equal_to());
            case Op::ShiftLeft: return with([](Word a, Word b) { return a << b; });
            case Op::ShiftRight: return with([](Word a, Word b) { return integerOf(a) >> b; });
            case Op::BitAnd:
            case Op::And: return with(std::bit_and());
            case Op::Or: return with(std::bit_or());
            default: return with([](Word a, Word) { return a; });
        }
    }

    void require(bool condition, const char* fault, const Instruction& access, int thread) {
        if (!condition) {
            fail(ErrorCode::DriverFailed, "{}: {} at {}[{}], in thread {} of work-group {}", kernel_.name,
                 fault, kernel_.buffers[access.buffer].name, integerOf(row(access.operands[0])[thread]),
                 thread, group_);
        }
    }

    /// Checks one thread's access, and gives its place in memory.
    std::int64_t checkedOffset(const Instruction& access, const CheckedMemory& memory, int thread) {
        const ir::Buffer& buffer = kernel_.buffers[access.buffer];
        const int size = buffer.elementBytes();
        const std::int64_t index = integerOf(row(access.operands[0])[thread]);
        const std::int64_t offset = bindings_[access.buffer].byteOffset + index * size;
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

    template <class Stored>
    void accessAs(Id id, const Threads& active) {
        const Instruction& self = kernel_.code[id];
        const int width = kernel_.buffers[self.buffer].width;
        const auto& memory = static_cast<const CheckedMemory&>(*bindings_[self.buffer].memory);
        using Wide = std::conditional_t<std::is_integral_v<Stored>, std::int64_t, double>;

        for (const int thread : active) {
            const bool happens = row(self.operands[1])[thread] != 0;
            const std::int64_t offset = happens ? checkedOffset(self, memory, thread) : 0;
            for (int lane = 0; lane < width; ++lane) {
                Stored value = 0;
                const std::int64_t at = offset + lane * std::int64_t{sizeof value};
                if (self.op == Op::Load) {
                    std::memcpy(&value, memory.read(at), happens ? sizeof value : 0);
                    row(id)[lane * threads_ + thread] = std::bit_cast<Word>(Wide{value});
                } else if (happens && self.op == Op::Store) {
                    value = static_cast<Stored>(std::bit_cast<Wide>(row(self.operands[2 + lane])[thread]));
                    std::memcpy(memory.write(at, sizeof value), &value, sizeof value);
                }
            }
        }
    }

    void access(Id id, const Threads& active) {
        const ir::Buffer& buffer = kernel_.buffers[kernel_.code[id].buffer];
        switch (buffer.packing) {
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
            default: return accessAs<std::int32_t>(id, active);
        }
    }

    /// Work-groups run one after the other, so one that has to wait would do so for ever.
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

    void run(Id first, Id last, const Threads& active) {
        for (Id id = first; id < last; ++id) {
            const Instruction& self = kernel_.code[id];
            switch (self.op) {
                case Op::Lane:
                case Op::Comment: break;
                case Op::Publish:
                    if (order_) {
                        order_->publish();
                    }
                    break;
                case Op::ThreadIndex: std::iota(row(id), row(id) + threads_, 0); break;
                case Op::Select:
                    map(id, active, [](Word a, Word b, Word c) { return a != 0 ? b : c; });
                    break;
                case Op::Load:
                case Op::Prefetch:
                case Op::Store: access(id, active); break;
                case Op::Count:
                case Op::Await: useCounter(id, active); break;
                case Op::Assign:
                    for (const int thread : active) {
                        row(self.operands[0])[thread] = row(self.operands[1])[thread];
                    }
                    break;
                case Op::If:
                case Op::Loop:
                    runBlock(id, active);
                    id = ends_[id];
                    break;
                case Op::Barrier:
                case Op::SubgroupBarrier: synchronize(self.op, active); break;
                default: compute(id, active);
            }
            if (self.declared) {
                checkRange(self.op == Op::Assign ? self.operands[1] : id, *self.declared, active);
            }
        }
    }

    const ir::Kernel& kernel_;
    std::span<const std::int64_t> scalars_;
    int threads_;
    std::int64_t group_ = 0;
    std::vector<Binding> bindings_;
    std::vector<Word> words_;
    std::vector<std::size_t> rows_;
    std::vector<Id> ends_;
    CheckedMemory shared_;
    RaceDetector races_;
    std::optional<GroupOrder> order_; ///< Only for a kernel whose work-groups count on each other.
};

} // namespace

void interpret(const ir::Kernel& kernel, const Launch& launch) {
    Interpreter interpreter(kernel, launch);
    for (std::int64_t group = 0; group < launch.groups; ++group) {
        interpreter.runGroup(group);
    }
}

} // namespace gpuconv::backend::reference
