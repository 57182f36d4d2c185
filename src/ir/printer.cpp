#include "ir/printer.hpp"

#include "ir/advice.hpp"
#include "ir/spelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

namespace gpuconv::ir {
namespace {

/// A value with one use is written where it is used, unless its text is longer than this.
constexpr std::size_t longestInlined = 40;

/// The precedence of an expression's outermost operator in C, from the tightest to the loosest.
enum class Binding { Atom, Unary, Product, Sum, Comparison, Logic, Conditional };

/// The source text of a value, and how tightly that text binds.
struct Expression {
    std::string text;
    Binding binding = Binding::Atom;

    /// The text, in parentheses if it binds more loosely than `loosest`.
    std::string within(Binding loosest) const { return binding > loosest ? "(" + text + ")" : text; }
};

/// Writes one kernel in one dialect, an instruction at a time.
class Printer {
public:
    Printer(const Kernel& kernel, Dialect dialect, std::int64_t descriptorBytes)
        : kernel_(kernel), spelling_(spellingOf(dialect)), uses_(kernel.code.size()),
          values_(kernel.code.size()) {
        if (dialect == Dialect::Vulkan) {
            shader_.emplace(kernel, descriptorBytes);
        }
        countUses();
    }

    std::string print() && {
        if (shader_) {
            text_ = shader_->head(kernel_);
        } else {
            printHead();
        }
        for (Id id = 0; id < std::ssize(kernel_.code); ++id) {
            printInstruction(id);
        }
        return std::move(text_) + "}\n";
    }

private:
    /// Whether the dialect writes the instruction as nothing but its operand.
    bool isTransparent(const Instruction& self) const {
        return self.op == Op::Settled && spelling_.settled.front().empty();
    }

    /// Whether the instruction compares reals in a dialect that must first test their bits for NaN.
    bool needsNanTest(const Instruction& self) const {
        return kindOf(self.op) == OpKind::Comparison && isReal(kernel_.code[self.operands[0]].type) &&
               !spelling_.isNumber.front().empty();
    }

    /// Counts how often the text of each value will be written. It goes backwards, so that an instruction's
    /// own count is known before it is passed on to its operands.
    void countUses() {
        for (Id id = static_cast<Id>(kernel_.code.size()) - 1; id >= 0; --id) {
            const Instruction& self = kernel_.code[id];
            for (const Id operand : self.operands) {
                if (operand != none) {
                    uses_[operand] += isTransparent(self) ? uses_[id] : needsNanTest(self) ? 2 : 1;
                }
            }
        }
    }

    /// Formats a pattern and appends it, with each of its lines indented. An empty pattern appends nothing.
    template <class... Args>
    void line(std::string_view pattern, const Args&... args) {
        const std::string text = fmt::format(fmt::runtime(pattern), args...);
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            text_.append(4 * depth_, ' ').append(text, start, end - start) += '\n';
            start = end + 1;
        }
    }

    std::string_view typeName(Scalar scalar) const { return spelling_.typeOf(scalar); }
    std::string typeName(const Buffer& buffer) const { return spelling_.typeOf(buffer); }

    /// Prints a CUDA, HIP or OpenCL kernel up to its first instruction.
    void printHead() {
        text_ += spelling_.preamble;
        if (kernel_.uses(Scalar::Float64)) {
            text_ += spelling_.float64Preamble;
        }

        if (spelling_.definesAdvice) {
            text_ += adviceFunctions(kernel_);
        }

        std::vector<std::string> parameters;
        for (const Buffer& buffer : kernel_.buffers) {
            if (!buffer.isShared()) {
                parameters.push_back(fmt::format(fmt::runtime(spelling_.parameter),
                                                 buffer.written ? "" : "const ", typeName(buffer),
                                                 buffer.aliased ? "" : spelling_.restrict, buffer.name));
            }
        }
        for (const std::string& argument : kernel_.arguments) {
            parameters.push_back(fmt::format("{} {}", typeName(Scalar::Int64), argument));
        }
        text_ += fmt::format(fmt::runtime(spelling_.signature), kernel_.name, kernel_.threads,
                             kernel_.residentGroups);
        text_ += fmt::format("(\n    {})\n{{\n", fmt::join(parameters, ",\n    "));

        for (const Buffer& buffer : kernel_.buffers) {
            if (buffer.isShared()) {
                line(spelling_.sharedArray, typeName(buffer), buffer.name, buffer.sharedLength);
            } else {
                line(spelling_.bindParameter, buffer.name, buffer.elementBytes());
            }
        }
    }

    /// The text of an operand, in parentheses if it binds more loosely than `loosest`.
    std::string operand(const Instruction& instruction, int position,
                        Binding loosest = Binding::Conditional) const {
        return values_[instruction.operands[position]].within(loosest);
    }

    /// Like `operand`, but empty if the instruction has none at that position.
    std::string operandIfAny(const Instruction& instruction, int position) const {
        return instruction.operands[position] == none ? "" : operand(instruction, position);
    }

    Expression binary(const Instruction& instruction, std::string_view symbol, Binding binding) const {
        const auto tighter = static_cast<Binding>(static_cast<int>(binding) - 1);
        const Binding left = binding >= Binding::Comparison ? tighter : binding;
        return {
            fmt::format("{} {} {}", operand(instruction, 0, left), symbol, operand(instruction, 1, tighter)),
            binding};
    }

    /// A comparison that is false for a NaN. Under finite math, which is MoltenVK's default, a compiler may
    /// give any answer for a NaN, so some dialects test the operands' bits first.
    Expression comparison(const Instruction& self, std::string_view symbol) const {
        if (!needsNanTest(self)) {
            return binary(self, symbol, Binding::Comparison);
        }
        const bool isSame = self.operands[0] == self.operands[1];
        std::vector<std::string> tests;
        for (int position = 0; position < (isSame ? 1 : 2); ++position) {
            if (const Instruction& real = kernel_.code[self.operands[position]]; real.op != Op::Constant) {
                tests.push_back(
                    fmt::format(fmt::runtime(spelling_.isNumber[real.type == Scalar::Float64 ? 1 : 0]),
                                operand(self, position)));
            }
        }
        if (!isSame || self.op != Op::Equal || tests.empty()) {
            tests.push_back(binary(self, symbol, Binding::Comparison).text);
        }
        return {fmt::to_string(fmt::join(tests, " && ")), Binding::Logic};
    }

    Expression cast(std::string_view type, const Expression& value) const {
        if (spelling_.castsByCall) {
            return {fmt::format("{}({})", type, value.text)};
        }
        return {fmt::format("({}){}", type, value.within(Binding::Unary)), Binding::Unary};
    }

    /// A call of the float or the double form of a function, on the instruction's operands.
    Expression call(const Spelling::Function& function, Scalar precision, const Instruction& self) const {
        return {fmt::format(fmt::runtime(function[precision == Scalar::Float64 ? 1 : 0]),
                            operandIfAny(self, 0), operandIfAny(self, 1), operandIfAny(self, 2))};
    }

    Expression bitwise(const Instruction& self, std::string_view symbol) const {
        return {fmt::format("({} {} {})", operand(self, 0, Binding::Unary), symbol,
                            operand(self, 1, Binding::Unary))};
    }

    /// Casts a value to or from a buffer's packed type. GLSL converts packed integers only to and from those
    /// of 32 bits, so there it takes two casts.
    Expression throughWord(const Buffer& buffer, std::string_view type, const Expression& value) const {
        return cast(type, shader_ ? cast(isUnsigned(buffer.packing) ? "uint" : "int", value) : value);
    }

    /// An integer quotient or remainder. The operands are not negative, so it is computed unsigned, which is
    /// cheaper for a constant divisor.
    Expression division(const Instruction& instruction, std::string_view symbol) const {
        const Expression dividend =
            cast(spelling_.unsignedIntegers[instruction.type == Scalar::Int64 ? 1 : 0],
                 values_[instruction.operands[0]]);
        return cast(typeName(instruction.type),
                    {fmt::format("{} {} {}", dividend.text, symbol, operand(instruction, 1, Binding::Unary)),
                     Binding::Product});
    }

    Expression literal(const Instruction& constant) const {
        std::string text;
        switch (constant.type) {
            case Scalar::Bool: text = constant.integer != 0 ? "true" : "false"; break;
            case Scalar::Int32:
            case Scalar::Int64: text = fmt::format("{}", constant.integer); break;
            case Scalar::Float32: text = fmt::format("{}", static_cast<float>(constant.real)); break;
            case Scalar::Float64: text = fmt::format("{}", constant.real); break;
        }
        if (isReal(constant.type)) {
            text += text.find_first_of(".e") == std::string::npos ? ".0" : "";
        }
        text += spelling_.suffixes[static_cast<int>(constant.type)];
        return {text, text.front() == '-' ? Binding::Unary : Binding::Atom};
    }

    Expression selection(const Instruction& self) const {
        return {fmt::format("{} ? {} : {}", operand(self, 0, Binding::Logic),
                            operand(self, 1, Binding::Logic), operand(self, 2, Binding::Logic)),
                Binding::Conditional};
    }

    Expression componentOfLoad(const Instruction& self) const {
        const bool isVector = kernel_.widthOf(kernel_.code[self.operands[0]]) > 1;
        return {operand(self, 0) + (isVector ? fmt::format(".{}", "xyzw"[self.integer]) : "")};
    }

    /// Gives a value a new name, by which later instructions refer to it. Names start with i for integers, p
    /// for predicates and v for reals.
    const std::string& name(Id id) {
        const Scalar type = kernel_.code[id].type;
        values_[id] = {fmt::format("{}{}", isReal(type) ? 'v' : type == Scalar::Bool ? 'p' : 'i', ++named_)};
        return values_[id].text;
    }

    /// Declares a constant that holds `value`, unless the text is better written wherever it is used.
    void printPure(Id id, Expression value) {
        const Instruction& self = kernel_.code[id];
        const bool isFree = self.op == Op::Constant || self.op == Op::Component || isTransparent(self) ||
                            (self.op == Op::Negate && values_[self.operands[0]].text.back() != ')');
        if (isFree || (uses_[id] == 1 && value.text.size() <= longestInlined)) {
            values_[id] = std::move(value);
        } else {
            line("const {} {} = {};", typeName(self.type), name(id), value.text);
        }
    }

    /// The text that makes an element or a vector from its scalars, such as "make_float2(a, b)".
    std::string element(Scalar type, const std::vector<std::string>& scalars) const {
        if (scalars.size() == 1) {
            return scalars.front();
        }
        return fmt::format(fmt::runtime(spelling_.vector),
                           spelling_.typeOf(type, static_cast<int>(scalars.size())),
                           fmt::to_string(fmt::join(scalars, ", ")));
    }

    bool isConditional(const Instruction& access) const {
        return kernel_.code[access.operands[1]].op != Op::Constant;
    }

    /// The "if (condition) " before a store or a prefetch; empty if the access always happens.
    std::string guard(const Instruction& access) const {
        return isConditional(access) ? fmt::format("if ({}) ", operand(access, 1)) : "";
    }

    /// An index as a shared part and a constant. Added to an address in turn, they let the constant fold into
    /// the access. Their sum in 32 bits would not, since it could wrap.
    std::string movesOfAddress(const Instruction& access) const {
        const Instruction& index = kernel_.code[access.operands[0]];
        return index.op == Op::Add && kernel_.code[index.operands[1]].op == Op::Constant
                   ? fmt::format("{} + {}", operand(index, 0, Binding::Product),
                                 operand(index, 1, Binding::Unary))
                   : operand(access, 0, Binding::Product);
    }

    /// The element that an instruction accesses, such as "input[i3]".
    std::string place(const Instruction& access) const {
        if (shader_) {
            return shader_->element(kernel_, access,
                                    shader_->isAddressed(kernel_, access.buffer)
                                        ? movesOfAddress(access)
                                        : operand(access, 0, Binding::Sum));
        }
        const std::string first =
            fmt::format("{}[{}]", kernel_.buffers[access.buffer].name, operand(access, 0));
        return access.integer == 0
                   ? first
                   : fmt::format(fmt::runtime(spelling_.vectorAt),
                                 spelling_.typeOf(access.type, kernel_.widthOf(access)), first);
    }

    Expression misalignment(int buffer) const {
        const Buffer& array = kernel_.buffers[buffer];
        return {shader_ ? shader_->misalignment(kernel_, buffer)
                        : fmt::format(fmt::runtime(spelling_.misalignment), array.name, array.elementBytes()),
                Binding::Unary};
    }

    void printLoad(Id id) {
        const Instruction& self = kernel_.code[id];
        const Buffer& buffer = kernel_.buffers[self.buffer];
        const int width = kernel_.widthOf(self);
        std::string value = advises(self) ? fmt::format(fmt::runtime(spelling_.loadOnce), place(self),
                                                        spelling_.typeOf(self.type, width))
                                          : place(self);
        if (buffer.packing != Packing::None && self.integer == 0) {
            value = throughWord(buffer, typeName(self.type), {value}).text;
        }
        if (isConditional(self)) {
            const std::vector<std::string> zeros(width, literal({.type = self.type}).text);
            value = fmt::format("{} ? {} : {}", operand(self, 1, Binding::Logic), value,
                                element(self.type, zeros));
        }
        line("const {} {} = {};", spelling_.typeOf(self.type, width), name(id), value);
    }

    void printStore(Id id) {
        const Instruction& self = kernel_.code[id];
        const Buffer& buffer = kernel_.buffers[self.buffer];
        std::vector<std::string> scalars(kernel_.widthOf(self));
        for (int component = 0; component < std::ssize(scalars); ++component) {
            scalars[component] = operand(self, 2 + component);
        }
        const std::string value = isReal(self.type) || self.integer > 0 ? element(self.type, scalars)
                                  : buffer.packing == Packing::None
                                      ? cast(typeName(buffer), values_[self.operands[2]]).text
                                      : throughWord(buffer, typeName(buffer), values_[self.operands[2]]).text;
        line("{}{}", guard(self),
             fmt::format(fmt::runtime(advises(self) ? spelling_.storeOnce : "{} = {};"), place(self), value,
                         spelling_.typeOf(self.type, kernel_.widthOf(self))));
    }

    void printPacking(Id id, std::string_view pattern) {
        const Instruction& self = kernel_.code[id];
        line(pattern, name(id), operandIfAny(self, 0), operandIfAny(self, 1), operandIfAny(self, 2),
             operandIfAny(self, 3));
    }

    void printBarrier(Id id) {
        const bool isFenced = shader_ && std::ranges::binary_search(shader_->fencedBarriers, id);
        line(isFenced ? spelling_.fencedBarrier : spelling_.barrier);
    }

    /// Prints any instruction. The switch has no `default`, so that the compiler reports a new `Op` that is
    /// not printed yet.
    void printInstruction(Id id) {
        const Instruction& self = kernel_.code[id];
        switch (self.op) {
            case Op::Constant: return printPure(id, literal(self));
            case Op::ThreadIndex: return printPure(id, {std::string(spelling_.threadIndex), Binding::Unary});
            case Op::GroupIndex: return printPure(id, {std::string(spelling_.groupIndex), Binding::Unary});
            case Op::Argument:
                return printPure(
                    id, cast(typeName(self.type),
                             {fmt::format(fmt::runtime(spelling_.argument), kernel_.arguments[self.integer],
                                          shader_ && shader_->numberBytes > 0 ? "numbers" : "call")}));
            case Op::Misalignment: return printPure(id, misalignment(self.buffer));
            case Op::Cast: return printPure(id, cast(typeName(self.type), values_[self.operands[0]]));
            case Op::Negate: return printPure(id, {"-" + operand(self, 0, Binding::Atom), Binding::Unary});
            case Op::Add: return printPure(id, binary(self, "+", Binding::Sum));
            case Op::Subtract: return printPure(id, binary(self, "-", Binding::Sum));
            case Op::Multiply: return printPure(id, binary(self, "*", Binding::Product));
            case Op::MultiplyAdd: return printPure(id, call(spelling_.multiplyAdd, self.type, self));
            case Op::Settled:
                return printPure(id, isTransparent(self) ? values_[self.operands[0]]
                                                         : call(spelling_.settled, self.type, self));
            case Op::SquareRoot: return printPure(id, call(spelling_.squareRoot, self.type, self));
            case Op::Round: return printPure(id, call(spelling_.round, self.type, self));
            case Op::Floor: return printPure(id, call(spelling_.floor, self.type, self));
            case Op::Bits:
                return printPure(id, call(spelling_.bits, kernel_.code[self.operands[0]].type, self));
            case Op::LowBits: return printPure(id, call(spelling_.lowBits, Scalar::Float64, self));
            case Op::FromBits: return printPure(id, call(spelling_.fromBits, self.type, self));
            case Op::PackHalves: return printPacking(id, spelling_.packHalves);
            case Op::PackBFloats: return printPacking(id, spelling_.packBFloats);
            case Op::PackBytes: return printPacking(id, spelling_.packBytes);
            case Op::UnpackHalf: return printPacking(id, spelling_.unpackHalf);
            case Op::BitAnd: return printPure(id, bitwise(self, "&"));
            case Op::BitXor: return printPure(id, bitwise(self, "^"));
            case Op::ShiftLeft: return printPure(id, bitwise(self, "<<"));
            case Op::ShiftRight: return printPure(id, bitwise(self, ">>"));
            case Op::Divide:
                return printPure(id, isReal(self.type) ? binary(self, "/", Binding::Product)
                                                       : division(self, "/"));
            case Op::Remainder: return printPure(id, division(self, "%"));
            case Op::Less: return printPure(id, comparison(self, "<"));
            case Op::LessOrEqual: return printPure(id, comparison(self, "<="));
            case Op::Equal: return printPure(id, comparison(self, "=="));
            case Op::And: return printPure(id, binary(self, "&&", Binding::Logic));
            case Op::Or: return printPure(id, binary(self, "||", Binding::Logic));
            case Op::Select: return printPure(id, selection(self));
            case Op::Component: return printPure(id, componentOfLoad(self));

            case Op::Load: printLoad(id); break;
            case Op::Store: printStore(id); break;
            case Op::Count:
                line(spelling_.count, place(self), operand(self, 1, Binding::Sum), name(id));
                break;
            case Op::Await: line(spelling_.await, place(self), operand(self, 1, Binding::Sum)); break;
            case Op::Publish: line(spelling_.publish); break;
            case Op::Prefetch:
                if (!spelling_.prefetch.empty()) {
                    line("{}{}", guard(self),
                         fmt::format(fmt::runtime(spelling_.prefetch), "&" + place(self)));
                }
                break;
            case Op::Opaque:
                line("{} {} = {};", typeName(self.type), name(id), operand(self, 0));
                line(spelling_.hide, values_[id].text);
                break;
            case Op::Variable:
            case Op::Read: line("{} {} = {};", typeName(self.type), name(id), operand(self, 0)); break;
            case Op::Assign: line("{} = {};", operand(self, 0), operand(self, 1)); break;
            case Op::If:
                line("if ({}) {{", operand(self, 0));
                ++depth_;
                break;
            case Op::Loop:
                line(spelling_.keepRolled);
                line("for ({0} {1} = 0; {1} < {2}; ++{1}) {{", typeName(self.type), name(id),
                     operand(self, 0, Binding::Sum));
                ++depth_;
                break;
            case Op::End:
                --depth_;
                line("}}");
                break;
            case Op::Barrier: printBarrier(id); break;
            case Op::SubgroupBarrier: line(spelling_.subgroupBarrier); break;
            case Op::Comment:
                text_ += '\n';
                line("// {}", kernel_.comments[self.integer]);
                break;
        }
    }

    const Kernel& kernel_;
    const Spelling& spelling_;
    std::optional<ShaderInterface> shader_; ///< Present only when the dialect is GLSL.
    std::vector<int> uses_;                 ///< For each instruction, how often its text is written.
    std::vector<Expression> values_;        ///< For each instruction so far, its name or its inlined text.
    std::string text_;
    std::size_t depth_ = 1; ///< The level of indentation.
    int named_ = 0;         ///< How many values have been given names.
};

} // namespace

std::string print(const Kernel& kernel, Dialect dialect, std::int64_t descriptorBytes) {
    return Printer(kernel, dialect, descriptorBytes).print();
}

} // namespace gpuconv::ir
