#pragma once

#include "fusion/problem/buffer_role.hpp"

#include <gpuconv/types.hpp>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

/// The pointwise work of a plan, as graphs of scalar operations.
namespace gpuconv::fusion {

/// An array that a formula reads or writes.
struct Memory {
    Argument argument;
    Type type = Type::Float32;
    std::int64_t spanBytes = 0;
};

/// A coordinate is the sum of an element's indices, each times the step of the axis with that label.
using Steps = std::vector<std::int64_t>;

struct Node;
using Formula = std::shared_ptr<const Node>;

/// The least and the greatest value that an integer may have, to within the rounding of a double.
struct Bounds {
    double low = 0;
    double high = 0;
};

struct Node {
    enum class Kind { Truth, Integer, Float, Double };

    enum class Op {
        Constant,

        // Component 0 or 1 of a complex number, in the channel `integer`, or in the element's own if that is
        // -1.
        Value,
        AppliedFactor,
        PreparedFactor,

        Coordinate,
        Parameter, ///< From the call's number `integer` on. If `real` is positive, it counts to below that.
        Read,      ///< A component of the element at the first operand, if the second holds.
        Total,     ///< The sum of its operand over the `integer` samples of the element's transform.

        Negate,
        Add,
        Multiply,
        Divide,
        Quotient,  ///< By `integer`, rounded down.
        Remainder, ///< What that quotient leaves.
        Clamp,     ///< To the range from 0 to `integer`.
        Less,
        LessOrEqual,
        Equal,
        Not,
        And,
        Or,
        Select,
        Convert, ///< To its real kind.
        Store,   ///< What memory of its type would hold.
        Absolute,
        Floor,
        SquareRoot,
        Exponential,
        Logarithm,
        Sine,
        Cosine,
        ArcTangent,
    };

    Op op = Op::Constant;
    Kind kind = Kind::Integer;
    std::vector<Formula> operands;
    std::int64_t integer = 0;
    double real = 0;
    int component = 0;
    Steps steps;
    Memory memory; ///< Of a parameter or a store, only the type.
    int depth = 0;

    // Of an integer. `make` finds these, but a coordinate brings its own bounds.
    Bounds bounds;
    bool mayWrap = false; ///< It, or an integer that it is computed from, may not fit in 64 bits.

    bool isConstant() const { return op == Op::Constant; }
    bool isReal() const { return kind >= Kind::Float; }
    bool isOfChannel() const { return op >= Op::Value && op <= Op::PreparedFactor; }
};

/// The value of a node: a real one has the first, and any other the second.
struct Number {
    double real = 0;
    std::int64_t integer = 0;
};

/// Folds constants. Throws `LimitExceeded` for a graph too deep to be within the limit on size.
Formula make(Node node);

Formula integerFormula(std::int64_t value);
Formula truthFormula(bool value);

/// One of the numbers that a call gives. It is from 0 to `highest`, or without that any value of its type.
Formula integerParameter(int number, Type type, std::optional<std::int64_t> highest);

/// The default bounds hold for the offsets in any array.
Formula coordinate(Steps steps, Bounds bounds = {-0x1p45, 0x1p45});

/// A coordinate at a fixed index along one axis.
Formula coordinateAt(Steps steps, int label, std::int64_t index);

Node::Kind kindOf(Type type);
Formula read(const Memory& memory, Formula offset, int component, Formula condition = truthFormula(true));

/// The imaginary part of a real is null.
struct Pair {
    Formula re;
    Formula im;
};

struct Write {
    Memory memory;
    Formula offset;
    Pair value;
    Formula condition;
    bool isRunning = false; ///< It stores the sum of the values of its run so far.
};

/// Along a batch axis, the elements that lie `distance` apart form a run, which one thread takes in order.
struct Runs {
    Steps index; ///< The coordinate that counts along that axis.
    std::int64_t distance = 1;
};

/// What a stage does to each element.
struct Function {
    Pair value;
    Formula condition = truthFormula(true); ///< Of storing the value.
    std::vector<Write> writes;
    bool readsChannels = false; ///< It needs more than the element's own channel.
    std::optional<Runs> runs;   ///< If it has running writes.

    /// Visits each node once.
    void forEachNode(const std::function<void(const Node&)>& visit) const;

    /// Visits each array that the function reads, and then each that it writes. An array may come more than
    /// once.
    void forEachMemory(const std::function<void(const Memory&)>& visit) const;

    /// `replace` sees each leaf, read and total, with its operands rewritten, and gives null to keep it.
    Function rewritten(const std::function<Formula(const Node&)>& replace) const;

    bool has(Node::Op op) const;
    bool reads(BufferRole role) const;

    /// Whether what the output held before can reach the result, or stay.
    bool keepsOutput() const {
        return reads(BufferRole::Output) || !condition->isConstant() || condition->integer == 0;
    }

    /// Roughly its instructions.
    int size() const;
};

/// Evaluates a formula of constants and one coordinate. Each float operation is rounded, as on a device.
class HostFormula {
public:
    explicit HostFormula(const Formula& formula);

    double at(std::int64_t coordinate);

private:
    struct Step {
        const Node* node;
        std::vector<std::size_t> operands;
        Number value;
    };

    std::vector<Step> steps_;
};

inline constexpr int largestFunction = 4096;

} // namespace gpuconv::fusion
