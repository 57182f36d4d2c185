#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gpuconv::ir {
namespace {

Instruction make(Op op, Scalar type, std::initializer_list<Value> operands = {}) {
    Instruction instruction{.op = op, .type = type};
    std::ranges::transform(operands, instruction.operands.begin(), &Value::id);
    return instruction;
}

Instruction declaring(Instruction instruction, Range range) {
    instruction.declared = range;
    return instruction;
}

/// The range of the integers that a buffer's elements can hold.
Range rangeOf(const Buffer& buffer) {
    const double values = std::ldexp(1, 8 * buffer.elementBytes());
    return isUnsigned(buffer.packing) ? Range{0, values - 1} : Range{-values / 2, values / 2 - 1};
}

/// The statements of a kernel and the instructions that they depend on, renumbered.
std::vector<Instruction> withoutDeadCode(const std::vector<Instruction>& code) {
    std::vector<bool> live(code.size());
    for (Id id = static_cast<Id>(code.size()) - 1; id >= 0; --id) {
        if (!live[id] && !isStatement(code[id].op)) {
            continue;
        }
        live[id] = true;
        for (const Id operand : code[id].operands) {
            if (operand != none) {
                live[operand] = true;
            }
        }
    }

    std::vector<Instruction> kept;
    std::vector<Id> renumbered(code.size(), none);
    for (std::size_t id = 0; id < code.size(); ++id) {
        if (live[id]) {
            renumbered[id] = static_cast<Id>(kept.size());
            for (Id& operand : kept.emplace_back(code[id]).operands) {
                operand = operand == none ? none : renumbered[operand];
            }
        }
    }
    return kept;
}

} // namespace

Scalar integerTypeFor(Range range) {
    constexpr double largest = std::numeric_limits<std::int32_t>::max();
    return range.low >= -largest - 1 && range.high <= largest ? Scalar::Int32 : Scalar::Int64;
}

bool Value::is(double number) const {
    const Instruction& self = instruction();
    return isConstant() && (isReal(self.type) ? self.real : static_cast<double>(self.integer)) == number;
}

std::size_t Builder::Hash::operator()(const Instruction& instruction) const {
    auto hash = static_cast<std::uint64_t>(instruction.op) + std::bit_cast<std::uint64_t>(instruction.real);
    for (const std::int64_t part :
         {instruction.integer, std::int64_t{instruction.operands[0]}, std::int64_t{instruction.operands[1]},
          std::int64_t{instruction.operands[2]}}) {
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15 + static_cast<std::uint64_t>(part);
    }
    return hash;
}

Builder::Builder(std::string name, int threads, std::int64_t groups)
    : kernel_{.name = std::move(name), .threads = threads}, groups_(groups) {}

int Builder::addBuffer(Buffer buffer) {
    kernel_.buffers.push_back(std::move(buffer));
    return static_cast<int>(kernel_.buffers.size()) - 1;
}

Value Builder::append(const Instruction& instruction, Range range) {
    kernel_.code.push_back(instruction);
    ranges_.push_back(range);
    return {this, static_cast<Id>(kernel_.code.size()) - 1};
}

Value Builder::intern(const Instruction& instruction, Range range) {
    const auto [entry, isNew] = inScope_.try_emplace(instruction, static_cast<Id>(kernel_.code.size()));
    return isNew ? append(instruction, range) : Value{this, entry->second};
}

Value Builder::pure(Op op, Scalar type, std::initializer_list<Value> operands, Range range) {
    return intern(make(op, type, operands), range);
}

Value Builder::boolean(bool value) {
    return intern({.type = Scalar::Bool, .integer = value ? 1 : 0});
}

Value Builder::integer(std::int64_t value) {
    // A negative literal is the negation of a positive one, which must fit too.
    const Range range{static_cast<double>(value), static_cast<double>(value)};
    return intern({.type = integerTypeFor({range.low, std::abs(range.high)}), .integer = value}, range);
}

Value Builder::real(double value, Scalar type) {
    const double rounded = type == Scalar::Float32 ? static_cast<float>(value) : value;
    return intern({.type = type, .real = rounded == 0 ? 0.0 : rounded});
}

Value Builder::threadIndex() {
    return kernel_.threads == 1 ? integer(0)
                                : pure(Op::ThreadIndex, Scalar::Int32, {}, {0, kernel_.threads - 1.0});
}

Value Builder::groupIndex() {
    const Range range{0, static_cast<double>(groups_ - 1)};
    return intern(declaring(make(Op::GroupIndex, Scalar::Int32), range), range);
}

Value Builder::addArgument(std::string name, Range range) {
    kernel_.arguments.push_back(std::move(name));
    return append({.op = Op::Argument,
                   .type = integerTypeFor(range),
                   .integer = std::ssize(kernel_.arguments) - 1,
                   .declared = range},
                  range);
}

Value Builder::opaque(Value value) {
    return value.isConstant() ? value : append(make(Op::Opaque, value.type(), {value}), range(value));
}

Value Builder::within(Value value, Range range) {
    return range.low == range.high
               ? integer(static_cast<std::int64_t>(range.low))
               : append(declaring(make(Op::Cast, integerTypeFor(range), {value}), range), range);
}

std::vector<Value> Builder::appendLoad(const Instruction& load, int width, Range range) {
    std::vector<Value> scalars(width, isReal(load.type) ? real(0, load.type) : integer(0));
    if (Value{this, load.operands[1]}.is(0)) {
        return scalars;
    }
    const Value element = append(load);
    for (int component = 0; component < width; ++component) {
        Instruction part = make(Op::Component, load.type, {element});
        part.integer = component;
        scalars[component] = append(part, range);
    }
    return scalars;
}

void Builder::appendStore(Instruction store, std::span<const Value> scalars) {
    if (!Value{this, store.operands[1]}.is(0)) {
        std::ranges::transform(scalars, store.operands.begin() + 2, &Value::id);
        append(store);
        kernel_.buffers[store.buffer].written = true;
    }
}

std::vector<Value> Builder::load(int buffer, Value index, Value condition, Reuse reuse) {
    Instruction instruction = make(Op::Load, kernel_.buffers[buffer].scalar, {index, condition});
    instruction.buffer = buffer;
    instruction.reuse = reuse;
    return appendLoad(instruction, kernel_.buffers[buffer].width, rangeOf(kernel_.buffers[buffer]));
}

void Builder::store(int buffer, Value index, std::span<const Value> scalars, Value condition, Reuse reuse) {
    Instruction instruction = make(Op::Store, kernel_.buffers[buffer].scalar, {index, condition});
    instruction.buffer = buffer;
    instruction.reuse = reuse;
    appendStore(instruction, scalars);
}

std::vector<Value> Builder::loadVector(int buffer, Value index, int width, Value condition) {
    Instruction instruction = make(Op::Load, kernel_.buffers[buffer].scalar, {index, condition});
    instruction.buffer = buffer;
    instruction.integer = width;
    return appendLoad(instruction, width, anyWord);
}

void Builder::storeVector(int buffer, Value index, std::span<const Value> scalars, Value condition) {
    Instruction instruction = make(Op::Store, kernel_.buffers[buffer].scalar, {index, condition});
    instruction.buffer = buffer;
    instruction.integer = std::ssize(scalars);
    appendStore(instruction, scalars);
}

Value Builder::misalignment(int buffer) {
    return intern({.op = Op::Misalignment, .buffer = buffer}, {0, 15});
}

void Builder::prefetch(int buffer, Value index, Value condition) {
    Instruction instruction = make(Op::Prefetch, kernel_.buffers[buffer].scalar, {index, condition});
    instruction.buffer = buffer;
    append(instruction);
}

Value Builder::count(int buffer, Value index, Value period) {
    Instruction instruction = make(Op::Count, Scalar::Int32, {index, period});
    instruction.buffer = buffer;
    kernel_.buffers[buffer].written = true;
    return append(instruction, {0, range(period).high - 1});
}

void Builder::await(int buffer, Value index, Value least) {
    Instruction instruction = make(Op::Await, Scalar::Int32, {index, least});
    instruction.buffer = buffer;
    append(instruction);
}

void Builder::publish() {
    append({.op = Op::Publish});
}

Value Builder::variable(Value initial) {
    return append(make(Op::Variable, initial.type(), {initial}), range(initial));
}

Value Builder::read(Value variable) {
    return append(make(Op::Read, variable.type(), {variable}), range(variable));
}

void Builder::assign(Value variable, Value value) {
    const Instruction assignment = make(Op::Assign, variable.type(), {variable, value});
    const bool isInteger = variable.type() == Scalar::Int32 || variable.type() == Scalar::Int64;
    append(isInteger ? declaring(assignment, range(variable)) : assignment);
}

void Builder::when(Value condition, const std::function<void()>& body) {
    if (condition.is(1)) {
        body();
    } else if (!condition.is(0)) {
        const Value opening = append(make(Op::If, Scalar::Bool, {condition}));
        body();
        closeBlock(opening.id);
    }
}

void Builder::repeat(std::int64_t count, const std::function<void(Value)>& body) {
    repeat(integer(count), count, body);
}

void Builder::repeat(Value count, std::int64_t most, const std::function<void(Value)>& body) {
    if (count.is(1)) {
        body(integer(0));
    } else if (!count.is(0)) {
        const Range range{0, static_cast<double>(most)};
        Instruction loop = make(Op::Loop, integerTypeFor(range), {count});
        loop.integer = most;
        const Value counter = append(loop, {0, range.high - 1});
        body(counter);
        closeBlock(counter.id);
    }
}

void Builder::closeBlock(Id opening) {
    for (Id id = opening + 1; id < std::ssize(kernel_.code); ++id) {
        if (isPure(kernel_.code[id].op)) {
            inScope_.erase(kernel_.code[id]);
        }
    }
    append({.op = Op::End});
}

void Builder::barrier() {
    append({.op = Op::Barrier});
}

void Builder::subgroupBarrier(int subgroupSize) {
    kernel_.subgroupSize = subgroupSize;
    append({.op = Op::SubgroupBarrier});
}

void Builder::comment(std::string text) {
    append({.op = Op::Comment, .integer = std::ssize(kernel_.comments)});
    kernel_.comments.push_back(std::move(text));
}

Kernel Builder::finish(int residentGroups) && {
    kernel_.residentGroups = residentGroups;
    kernel_.code = withoutDeadCode(kernel_.code);
    return std::move(kernel_);
}

} // namespace gpuconv::ir
