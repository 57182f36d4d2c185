#include "trials/random_operations.hpp"

#include <fmt/format.h>

namespace gpuconv::trials {
namespace {

/// These keep a call within its views, and a stage within its size.
constexpr std::size_t mostArrays = 8;
constexpr std::int64_t mostSeparateFormulas = 4;

} // namespace

Field RandomOperations::drawLoad(Scene scene, Ending ending) {
    const Shape shape = scene.value.shape;
    if (dice_.oneIn(3)) {
        loads_.push_back(drawMap("onLoad", scene, shape, Ending::Any));
    }
    if (!scene.meanAxes.empty() && dice_.oneIn(3)) {
        loads_.push_back(lessMean(scene));
    }
    loads_.push_back(drawMap("onLoad", scene, shape, ending));
    return scene.value;
}

Field RandomOperations::drawSpectrum(Scene scene, std::int64_t channels) {
    Shape shape = scene.value.shape;
    if (dice_.oneIn(3)) {
        spectra_.push_back(drawMap("onSpectrum", scene, shape, Ending::Any));
    }
    if (scene.recounts) {
        shape[scene.channelAxis.value_or(0)] = channels;
    } else if (dice_.oneIn(6)) {
        spectra_.push_back(drawWrite("onSpectrum", scene));
    }
    spectra_.push_back(drawMap("onSpectrum", scene, shape, Ending::Any));
    for (Estimate& bin : scene.value.values) {
        bin.isComplex = true;
    }
    return scene.value;
}

Field RandomOperations::drawStore(Scene scene, Ending ending) {
    const std::size_t start = text_.size();
    const Shape shape = scene.value.shape;
    if (dice_.oneIn(3)) {
        stores_.push_back(drawMap("onStore", scene, shape, Ending::Any));
    }
    if (dice_.oneIn(4)) {
        stores_.push_back(drawWrite("onStore", scene));
    }
    stores_.push_back(drawMap("onStore", scene, shape, ending));
    storeReadsChannels_ = text_.find("channel(", start) != std::string::npos ||
                          text_.find("vector{", start) != std::string::npos;
    if (!scene.oldOutput || !dice_.oneIn(4)) {
        return scene.value;
    }

    const Formula test = FormulaMaker(dice_, precision_, scene, shape).condition();
    merge(bindings_, test.bindings);
    text_ += fmt::format("\n  .onStore(storeIf({}))", test.text);
    stores_.emplace_back([holds = test.build](const Sample& s) { s.storeIf(holds(s)); });
    return Field::of(shape, [&](const Index& i) {
        return test.field[i].value == 0.0L ? (*scene.oldOutput)[i] : scene.value[i];
    });
}

/// Only half of the mean goes, or nothing would be left of a single sample.
Operation<Sample> RandomOperations::lessMean(Scene& scene) {
    const Field values = scene.value;
    Shape kept = values.shape;
    for (std::size_t a = 0; a < kept.size(); ++a) {
        kept[a] = scene.meanAxes[a] ? 1 : kept[a];
    }
    const auto share =
        static_cast<long double>(elementsOf(kept)) / static_cast<long double>(values.values.size());

    Field means = Field::of(kept, [](const Index&) { return Estimate(); });
    forEachIndex(values.shape, [&](const Index& i) {
        const Estimate term = values[i] * 1.0; // It gains the doubt of one rounding.
        Estimate& mean = means.values[&means[i] - means.values.data()];
        mean = {mean.value + term.value * share, mean.doubt + term.doubt * share, term.isComplex};
    });
    scene.value = Field::of(values.shape, [&](const Index& i) { return values[i] - means[i] * 0.5; });
    text_ += "\n  .onLoad(value() - mean(value()) * 0.5)";
    return [](const Sample& s) { return s.value() - s.mean(s.value()) * 0.5; };
}

Formula RandomOperations::drawFormula(FormulaMaker& maker, Ending ending) {
    Formula formula = maker.formula();
    while (bindings_.arrays.size() >= mostArrays && !formula.bindings.arrays.empty()) {
        formula = maker.formula();
    }
    merge(bindings_, formula.bindings);

    if (ending == Ending::Real && formula.field.isComplex()) {
        return maker.realPart(formula);
    }
    return ending == Ending::Complex && !formula.field.isComplex() ? maker.madeComplex(formula) : formula;
}

Operation<Sample> RandomOperations::drawMap(const char* stage, Scene& scene, const Shape& shape,
                                            Ending ending) {
    FormulaMaker maker(dice_, precision_, scene, shape);
    const int axis = scene.channelAxis.value_or(0);
    if (shape == scene.value.shape &&
        (!scene.channelAxis || shape[axis] > mostSeparateFormulas || !dice_.oneIn(4))) {
        const Formula formula = drawFormula(maker, ending);
        text_ += fmt::format("\n  .{}({})", stage, formula.text);
        scene.value = formula.field;
        return formula.build;
    }

    std::vector<std::function<Expr(const Sample&)>> builds;
    std::vector<Field> fields;
    bool complex = false;
    text_ += fmt::format("\n  .{}(vector{{", stage);
    for (std::int64_t channel = 0; channel < shape[axis]; ++channel) {
        const Formula formula = drawFormula(maker, ending);
        text_ += fmt::format("\n    {},", formula.text);
        builds.push_back(formula.build);
        fields.push_back(formula.field);
        complex = complex || formula.field.isComplex();
    }
    text_ += "})";

    scene.value = Field::of(shape, [&](const Index& i) {
        return Estimate(fields[i[axis]][i].value, fields[i[axis]][i].doubt, complex);
    });
    return [builds](const Sample& s) {
        std::vector<Expr> values;
        values.reserve(builds.size());
        for (const auto& build : builds) {
            values.push_back(build(s));
        }
        return values;
    };
}

Operation<Sample> RandomOperations::drawWrite(const char* stage, const Scene& scene) {
    const Shape& shape = scene.value.shape;
    FormulaMaker maker(dice_, precision_, scene, shape);
    const Formula formula = drawFormula(maker, Ending::Any);
    const Formula test = maker.condition();
    const bool always = dice_.oneIn(2);
    if (!always) {
        merge(bindings_, test.bindings);
    }

    const RandomArray target(dice_, formula.field.isComplex() ? complexTypeOf(precision_) : precision_, shape,
                             true);
    const Field expected = Field::of(shape, [&](const Index& i) {
        return always || test.field[i].value != 0.0L ? formula.field[i] : target.field[i];
    });
    bindings_.arrays.insert({target.name, {target.memory, expected}});

    text_ += fmt::format("\n  .{}(write({}, {}, {}))", stage, target.text, formula.text,
                         always ? "true" : test.text);
    return [always, array = target.array, build = formula.build, holds = test.build](const Sample& s) {
        always ? s.write(array, build(s)) : s.write(array, build(s), holds(s));
    };
}

} // namespace gpuconv::trials
