#pragma once

#include "ir/kernel.hpp"

#include <functional>
#include <span>
#include <unordered_map>

namespace gpuconv::ir {

class Builder;

/// The result of an instruction. The operators in `arithmetic.hpp` combine values.
struct Value {
    Builder* builder = nullptr;
    Id id = none;

    const Instruction& instruction() const;
    Scalar type() const { return instruction().type; }
    bool isConstant() const { return instruction().op == Op::Constant; }

    /// Whether it is a constant equal to `number`; false is 0 and true is 1.
    bool is(double number) const;
};

/// Appends instructions to a kernel. A pure instruction that is already in scope is not repeated.
class Builder {
public:
    Builder(std::string name, int threads, std::int64_t groups);

    /// Values point to their builder.
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    int addBuffer(Buffer buffer);
    const Buffer& buffer(int number) const { return kernel_.buffers[number]; }

    Value boolean(bool value);
    Value integer(std::int64_t value);
    Value real(double value, Scalar type);
    Value threadIndex();
    Value groupIndex();
    Value opaque(Value value);

    /// A number that is known to be whole and within `range` wherever it is used, as an integer.
    Value within(Value value, Range range);

    /// Declares an integer argument, which will lie within `range`.
    Value addArgument(std::string name, Range range);

    /// An element's scalars, or zeros where `condition` is false.
    std::vector<Value> load(int buffer, Value index, Value condition, Reuse reuse = Reuse::Likely);
    std::vector<Value> load(int buffer, Value index) { return load(buffer, index, boolean(true)); }

    void store(int buffer, Value index, std::span<const Value> scalars, Value condition,
               Reuse reuse = Reuse::Likely);
    void prefetch(int buffer, Value index, Value condition);

    /// Between work-groups, on a buffer of `Int32`. See `Op`.
    Value count(int buffer, Value index, Value period);
    void await(int buffer, Value index, Value least);
    void publish();

    /// An integer one must stay within the range of its initial value.
    Value variable(Value initial);
    Value read(Value variable);
    void assign(Value variable, Value value);

    /// Values made inside `body` may not be used after it.
    void when(Value condition, const std::function<void()>& body);
    void repeat(std::int64_t count, const std::function<void(Value)>& body);

    /// `count` is at most `most`. A loop with a barrier needs the same count in every thread.
    void repeat(Value count, std::int64_t most, const std::function<void(Value)>& body);

    void barrier();
    void subgroupBarrier(int subgroupSize);
    void comment(std::string text);

    /// A pure instruction, as it is: the operators simplify first.
    Value pure(Op op, Scalar type, std::initializer_list<Value> operands, Range range = {});

    const Instruction& instruction(Id id) const { return kernel_.code[id]; }
    Range range(Value value) const { return ranges_[value.id]; }

    /// The kernel, without the instructions that nothing needs.
    Kernel finish(int residentGroups) &&;

private:
    struct Hash {
        std::size_t operator()(const Instruction& instruction) const;
    };

    Value append(const Instruction& instruction, Range range = {});
    Value intern(const Instruction& instruction, Range range = {});
    void closeBlock(Id opening);

    Kernel kernel_;
    std::int64_t groups_;
    std::vector<Range> ranges_;
    std::unordered_map<Instruction, Id, Hash> inScope_;
};

inline const Instruction& Value::instruction() const {
    return builder->instruction(id);
}

/// The narrowest integer type that holds a range.
Scalar integerTypeFor(Range range);

} // namespace gpuconv::ir
