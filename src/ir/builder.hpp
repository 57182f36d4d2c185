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

    /// Whether the value is a constant equal to `number`; false is 0 and true is 1.
    bool is(double number) const;
};

/// Appends instructions to a kernel, and tracks the range of each integer. A pure instruction that is already
/// in scope is not repeated.
class Builder {
public:
    /// Starts a kernel that will be launched as at most `groups` work-groups of `threads` threads each.
    Builder(std::string name, int threads, std::int64_t groups);

    /// A builder cannot be copied or moved, because its values point to it.
    Builder(const Builder&) = delete;
    Builder& operator=(const Builder&) = delete;

    /// Declares a buffer, and gives the number by which loads and stores name it.
    int addBuffer(Buffer buffer);
    const Buffer& buffer(int number) const { return kernel_.buffers[number]; }

    Value boolean(bool value);
    Value integer(std::int64_t value);
    Value real(double value, Scalar type);
    Value threadIndex();
    Value groupIndex();

    /// A copy of an integer, whose value is hidden from the device's compiler. The compiler must then compute
    /// again whatever depends on the copy, and cannot keep earlier results in registers. A constant is
    /// returned as it is.
    Value opaque(Value value);

    /// Converts a number to an integer, on the caller's promise that it is whole and within `range` wherever
    /// it is used.
    Value within(Value value, Range range);

    /// Declares an integer argument, which will lie within `range`.
    Value addArgument(std::string name, Range range);

    /// Loads an element and gives its scalars. Where `condition` is false it reads nothing, and gives zeros.
    std::vector<Value> load(int buffer, Value index, Value condition, Reuse reuse = Reuse::Likely);
    std::vector<Value> load(int buffer, Value index) { return load(buffer, index, boolean(true)); }

    void store(int buffer, Value index, std::span<const Value> scalars, Value condition,
               Reuse reuse = Reuse::Likely);
    void prefetch(int buffer, Value index, Value condition);

    /// These move a *vector*: `width` scalars of at most 16 bytes in all, from the address of element `index`
    /// on. That address must be a multiple of their size. Packed integers move as whole words of 32 bits. All
    /// vectors of a buffer must have one width, and the buffer must be in device memory.
    std::vector<Value> loadVector(int buffer, Value index, int width, Value condition);
    void storeVector(int buffer, Value index, std::span<const Value> scalars, Value condition);

    /// See `Op::Misalignment`.
    Value misalignment(int buffer);

    /// These order work-groups through counters in a buffer of `Int32`. See `Op::Count`, `Op::Await` and
    /// `Op::Publish`.
    Value count(int buffer, Value index, Value period);
    void await(int buffer, Value index, Value least);
    void publish();

    /// Declares a mutable scalar. An integer variable must stay within the range of its initial value.
    Value variable(Value initial);
    Value read(Value variable);
    void assign(Value variable, Value value);

    /// Builds an `if`, whose instructions `body` appends. Values made inside `body` may not be used after it.
    void when(Value condition, const std::function<void()>& body);

    /// Builds a loop. `body` receives the number of the iteration, from 0. Values made inside `body` may not
    /// be used after it.
    void repeat(std::int64_t count, const std::function<void(Value)>& body);

    /// Builds a loop whose `count` is known only at run time, and is at most `most`. A loop with a barrier
    /// needs the same count in every thread.
    void repeat(Value count, std::int64_t most, const std::function<void(Value)>& body);

    void barrier();
    void subgroupBarrier(int subgroupSize);
    void comment(std::string text);

    /// Adds a pure instruction exactly as given; the operators in `arithmetic.hpp` simplify first. `range`
    /// bounds an integer result.
    Value pure(Op op, Scalar type, std::initializer_list<Value> operands, Range range = {});

    const Instruction& instruction(Id id) const { return kernel_.code[id]; }
    Range range(Value value) const { return ranges_[value.id]; }

    /// Gives the kernel, without the instructions that nothing needs. See `Kernel::residentGroups`.
    Kernel finish(int residentGroups) &&;

    bool packs = false; ///< Whether the kernel may have the instructions of `TargetFeatures::packs`.

private:
    struct Hash {
        std::size_t operator()(const Instruction& instruction) const;
    };

    Value append(const Instruction& instruction, Range range = {});

    /// Appends a `Load` of `width` scalars, and gives those.
    std::vector<Value> appendLoad(const Instruction& load, int width, Range range);
    void appendStore(Instruction store, std::span<const Value> scalars);

    /// Appends a pure instruction, unless an equal one is in scope.
    Value intern(const Instruction& instruction, Range range = {});

    /// Ends the block of an `If` or a `Loop`, and takes the block's values out of scope.
    void closeBlock(Id opening);

    Kernel kernel_;
    std::int64_t groups_;
    std::vector<Range> ranges_;                         ///< The range of each instruction's value.
    std::unordered_map<Instruction, Id, Hash> inScope_; ///< The pure instructions that can be reused here.
};

inline const Instruction& Value::instruction() const {
    return builder->instruction(id);
}

/// The narrowest integer type that holds a range.
Scalar integerTypeFor(Range range);

} // namespace gpuconv::ir
