#include "trials/random_formula.hpp"

#include "trials/arrays.hpp"
#include "trials/random_trial.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::trials {
namespace {

/// A function of two values. Its text names them {0} and {1}.
struct Function {
    template <class Generic>
    Function(const char* pattern, Generic generic) : text(pattern), build(generic), evaluate(generic) {}

    const char* text;
    Expr (*build)(const Expr&, const Expr&);
    Estimate (*evaluate)(const Estimate&, const Estimate&);
};

/// All are continuous, and hardly two of them commute.
const std::vector<Function> functions{
    {"({0} + {1})", [](const auto& a, const auto& b) { return a + b; }},
    {"({0} - {1})", [](const auto& a, const auto& b) { return a - b; }},
    {"{0} * {1}", [](const auto& a, const auto& b) { return a * b; }},
    {"conj({0}) * {1}", [](const auto& a, const auto& b) { return conj(a) * b; }},
    {"({0} / (1 + norm({1})))", [](const auto& a, const auto& b) { return a / (1.0 + norm(b)); }},
    {"({0} / complex(2 + abs({1}), real({1})))",
     [](const auto& a, const auto& b) { return a / complex(2.0 + abs(b), real(b)); }},
    {"(abs({0}) - {1})", [](const auto& a, const auto& b) { return abs(a) - b; }},
    {"max(real({0}), imag({1}))", [](const auto& a, const auto& b) { return max(real(a), imag(b)); }},
    {"(sin(real({0})) + {1})", [](const auto& a, const auto& b) { return sin(real(a)) + b; }},
    {"{0} * polar(1, real({1}))", [](const auto& a, const auto& b) { return a * polar(1.0, real(b)); }},
    {"{0} * sqrt(1 + norm({1}))", [](const auto& a, const auto& b) { return a * sqrt(1.0 + norm(b)); }},
    {"log(2 + norm({0})) * {1}", [](const auto& a, const auto& b) { return log(2.0 + norm(a)) * b; }},
};

const Function toReal{"real({0}) - imag({0})", [](const auto& a, const auto&) { return real(a) - imag(a); }};
const Function toComplex{"complex(real({0}), imag({0}) + real({1}))",
                         [](const auto& a, const auto& b) { return complex(real(a), imag(a) + real(b)); }};

Formula applied(const Function& function, const Formula& a, const Formula& b) {
    Formula result{fmt::format(fmt::runtime(function.text), a.text, b.text),
                   [build = function.build, first = a.build, second = b.build](const Sample& s) {
                       return build(first(s), second(s));
                   },
                   a.field, a.bindings};
    std::ranges::transform(a.field.values, b.field.values, result.field.values.begin(), function.evaluate);
    merge(result.bindings, b.bindings);
    return result;
}

/// Only formulas for the spectrum call this.
const Bin& binOf(const Sample& sample) {
    return static_cast<const Bin&>(sample);
}

std::int64_t harmonicOf(std::int64_t bin, std::int64_t length) {
    return 2 * bin < length ? bin : bin - length;
}

Estimate ratio(std::int64_t a, std::int64_t b) {
    return Estimate(static_cast<double>(a)) / static_cast<double>(b);
}

Estimate truth(bool holds) {
    return holds ? 1 : 0;
}

} // namespace

void merge(Bindings& bindings, const Bindings& others) {
    bindings.arrays.insert(others.arrays.begin(), others.arrays.end());
    bindings.parameters.insert(others.parameters.begin(), others.parameters.end());
}

RandomArray::RandomArray(Dice& dice, Type type, const Shape& shape, bool isWritten)
    : name(fmt::format("a{}", dice.between(0, 999999999))), strides(randomStrides(dice, shape, !isWritten)),
      array(name, type, shape), memory({type, shape, strides}),
      field(stored(memory, noise(dice, shape)), 0, isComplex(type)) {
    text = fmt::format("Array({}, {}, {{{}}})", name, nameOf(type), fmt::join(shape, ", "));
    if (!strides.empty()) {
        array.strides(strides);
        text += fmt::format(".strides({{{}}})", fmt::join(strides, ", "));
    }
}

FormulaMaker::FormulaMaker(Dice& dice, Type precision, const Scene& scene, Shape shape)
    : dice_(dice), precision_(precision), scene_(scene), shape_(std::move(shape)) {}

Formula FormulaMaker::formula() {
    const long double mostDoubt = 2 * scene_.value.relativeDoubt() + 2;
    for (int tries = 0; tries < 10; ++tries) {
        Formula drawn = tree(dice_.between(1, 3), true);
        if (drawn.field.rms() > 0 && drawn.field.relativeDoubt() <= mostDoubt &&
            drawn.bindings.arrays.size() <= 1) {
            return drawn;
        }
    }
    return value();
}

Formula FormulaMaker::realPart(const Formula& formula) const {
    return applied(toReal, formula, formula);
}

Formula FormulaMaker::madeComplex(const Formula& formula) {
    return applied(toComplex, formula, value());
}

Formula FormulaMaker::tree(int depth, bool hasValue) {
    if (depth == 0) {
        return hasValue ? value() : leaf();
    }
    Formula a = tree(depth - 1, hasValue);
    Formula b = tree(dice_.between(0, depth - 1), false);
    if (dice_.oneIn(4)) {
        std::swap(a, b);
    }
    return dice_.oneIn(5) ? selection(a, b) : applied(dice_.pick(functions), a, b);
}

Formula FormulaMaker::selection(const Formula& ifTrue, const Formula& ifFalse) {
    const Formula test = condition();
    const bool complex = ifTrue.field.isComplex() || ifFalse.field.isComplex();
    Formula result{fmt::format("select({}, {}, {})", test.text, ifTrue.text, ifFalse.text),
                   [holds = test.build, first = ifTrue.build, second = ifFalse.build](const Sample& s) {
                       return select(holds(s), first(s), second(s));
                   },
                   ifTrue.field, ifTrue.bindings};
    for (std::size_t i = 0; i < test.field.values.size(); ++i) {
        result.field.values[i] = (test.field.values[i].value == 0.0L ? ifFalse : ifTrue).field.values[i];
        result.field.values[i].isComplex = complex;
    }
    merge(result.bindings, ifFalse.bindings);
    merge(result.bindings, test.bindings);
    return result;
}

Formula FormulaMaker::condition() {
    if (scene_.lengths.empty() || dice_.oneIn(3)) {
        const int axis = anyAxis();
        const int number = numberOf(axis);
        return {
            fmt::format("(index({}) + parameter(skip)) % 3 != 1", number),
            [=](const Sample& s) { return (s.index(number) + s.parameter("skip", Type::Int32)) % 3 != 1; },
            Field::of(shape_, [&](const Index& i) { return truth(modulo(i[axis] - 4, 3) != 1); }),
            {.parameters = {{"skip", -4}}}};
    }

    const int axis = transformedAxis();
    const int number = numberOf(axis);
    const std::int64_t length = scene_.lengths[axis];
    switch (dice_.between(0, 2)) {
        case 0:
            return {"!isDc()", [](const Sample& s) { return !binOf(s).isDc(); },
                    Field::of(shape_, [&](const Index& k) {
                        return truth(!std::ranges::equal(
                            k, scene_.lengths, [](auto bin, auto n) { return bin == 0 || n == 0; }));
                    })};
        case 1:
            return {fmt::format("isDc({0}) || isNyquist({0})", number),
                    [=](const Sample& s) { return binOf(s).isDc(number) || binOf(s).isNyquist(number); },
                    Field::of(shape_, [&](const Index& k) { return truth(2 * k[axis] % length == 0); })};
        default:
            return {
                fmt::format("harmonic({}) < 2", number),
                [=](const Sample& s) { return binOf(s).harmonic(number) < 2; },
                Field::of(shape_, [&](const Index& k) { return truth(harmonicOf(k[axis], length) < 2); })};
    }
}

Formula FormulaMaker::leaf() {
    const int choice = dice_.between(0, 9);
    if (choice < 3 && !scene_.lengths.empty()) {
        return frequency();
    }
    if (choice < 5 && scene_.inputSpectrum) {
        return factor();
    }
    if (choice < 2 && scene_.input) {
        return normalised("input()", &Sample::input, *scene_.input);
    }
    if (choice < 4 && scene_.oldOutput) {
        return normalised("oldOutput()", &Sample::oldOutput, *scene_.oldOutput);
    }

    switch (dice_.between(0, 5)) {
        case 0: return value();
        case 1: return parameter();
        case 2:
        case 3: return read();
        default: break;
    }
    const int axis = anyAxis();
    const int number = numberOf(axis);
    return {fmt::format("((index({0}) + 1) / extent({0}))", number),
            [=](const Sample& s) { return (s.index(number) + 1) / s.extent(number); },
            Field::of(shape_, [&](const Index& i) { return ratio(i[axis] + 1, shape_[axis]); })};
}

Formula FormulaMaker::value() {
    if (!scene_.channelAxis || (shape_ == scene_.value.shape && !dice_.oneIn(4))) {
        return normalised("value()", &Sample::value, scene_.value);
    }
    const auto channel = static_cast<int>(dice_.between(0, scene_.value.shape[*scene_.channelAxis] - 1));
    return normalised(
        fmt::format("channel({})", channel), [=](const Sample& s) { return s.channel(channel); },
        inChannel(scene_.value, channel));
}

Formula FormulaMaker::factor() {
    const Field& input = scene_.inputSpectrum.value(); // NOLINT(bugprone-unchecked-optional-access)
    if (scene_.channelAxis && (!scene_.kernelSpectrum || scene_.recounts || dice_.oneIn(3))) {
        const auto channel = static_cast<int>(dice_.between(0, input.shape[*scene_.channelAxis] - 1));
        return normalised(
            fmt::format("inputSpectrum({})", channel),
            [=](const Sample& s) { return binOf(s).inputSpectrum(channel); }, inChannel(input, channel));
    }
    if (scene_.kernelSpectrum && dice_.oneIn(2)) {
        return normalised(
            "kernelSpectrum()", [](const Sample& s) { return binOf(s).kernelSpectrum(); },
            *scene_.kernelSpectrum);
    }
    return normalised("inputSpectrum()", [](const Sample& s) { return binOf(s).inputSpectrum(); }, input);
}

Formula FormulaMaker::frequency() {
    const int axis = transformedAxis();
    const int number = numberOf(axis);
    const std::int64_t length = scene_.lengths[axis];
    const Field field =
        Field::of(shape_, [&](const Index& k) { return ratio(4 * harmonicOf(k[axis], length), length); });
    if (dice_.oneIn(3)) {
        return {fmt::format("(4 * harmonic({0}) / length({0}))", number),
                [=](const Sample& s) { return 4 * binOf(s).harmonic(number) / binOf(s).length(number); },
                field};
    }
    return {fmt::format("4 * frequency({})", number),
            [=](const Sample& s) { return 4 * binOf(s).frequency(number); }, field};
}

Formula FormulaMaker::parameter() {
    const bool complex = dice_.oneIn(3);
    const std::string name = complex ? "turn" : "gain";
    const std::complex<double> number = complex ? std::complex(0.625, -0.75) : -1.375;
    const Type type = complexTypeOf(dice_.oneIn(2) ? precision_ : Type::Float32);
    const Field field = Field::of(shape_, [&](const Index&) { return Estimate(number, 0, complex); });

    // One name has one type.
    const std::string typedName = complex ? name + std::to_string(sizeOf(type)) : name;
    return {fmt::format("parameter({})", typedName),
            [=](const Sample& s) { return complex ? s.parameter(typedName, type) : s.parameter(typedName); },
            field,
            {.parameters = {{typedName, number}}}};
}

Formula FormulaMaker::read() {
    Shape shape = shape_;
    for (int a = 0; a < std::ssize(shape); ++a) {
        shape[a] = dice_.oneIn(3) || (scene_.recounts && a == scene_.channelAxis) ? 1 : shape[a];
    }
    while (shape.size() > 1 && shape.front() == 1 && dice_.oneIn(2)) {
        shape.erase(shape.begin());
    }
    const Type real = dice_.oneIn(3) ? Type::Float32 : precision_;
    const RandomArray drawn(dice_, dice_.oneIn(3) ? complexTypeOf(real) : real, shape, false);
    return {fmt::format("read({})", drawn.text),
            [array = drawn.array](const Sample& s) { return s.read(array); },
            Field::of(shape_, [&](const Index& i) { return drawn.field[i]; }),
            {.arrays = {{drawn.name, {drawn.memory}}}}};
}

int FormulaMaker::anyAxis() {
    const int axis = dice_.between(0, static_cast<int>(shape_.size()) - 1);
    return scene_.recounts && axis == scene_.channelAxis ? transformedAxis() : axis;
}

int FormulaMaker::transformedAxis() {
    for (;;) {
        const int axis = dice_.between(0, static_cast<int>(shape_.size()) - 1);
        if (scene_.lengths[axis] > 0) {
            return axis;
        }
    }
}

int FormulaMaker::numberOf(int axis) {
    return dice_.oneIn(2) ? axis : axis - static_cast<int>(shape_.size());
}

Field FormulaMaker::inChannel(const Field& field, int channel) const {
    return Field::of(shape_, [&](Index i) {
        i[scene_.channelAxis.value_or(0)] = channel;
        return field[i];
    });
}

Formula FormulaMaker::normalised(const std::string& text, const std::function<Expr(const Sample&)>& build,
                                 const Field& field) const {
    const long double size = std::max(field.rms(), field.rmsDoubt() / 100);
    const double factor = size > 0 ? std::ldexp(1.0, -std::ilogb(size) - 1) : 1;
    return {factor == 1 ? text : fmt::format("{} * {}", text, factor),
            [=](const Sample& s) { return factor == 1 ? build(s) : build(s) * factor; },
            Field::of(shape_, [&](const Index& i) {
                return Estimate(field[i].value * Exact(factor), field[i].doubt * factor, field[i].isComplex);
            })};
}

} // namespace gpuconv::trials
