#pragma once

#include "trials/random_formula.hpp"

namespace gpuconv::trials {

/// The type that a stage must end with.
enum class Ending { Real, Complex, Any };

/// A plan's random operations. They are drawn stage by stage along with the exact result, so that each suits
/// the values that it meets. Each stage gets one or two, and gives the values that they leave.
class RandomOperations {
public:
    /// `precision` is the plan's real type.
    RandomOperations(Dice& dice, Type precision) : dice_(dice), precision_(precision) {}

    Field drawLoad(Scene scene, Ending ending);

    /// It leaves this many channels, if the scene `recounts`.
    Field drawSpectrum(Scene scene, std::int64_t channels = 0);

    /// Gives what the output holds afterwards.
    Field drawStore(Scene scene, Ending ending);

    template <class Spec>
    Spec addedTo(Spec spec) const {
        for (const Operation<Sample>& operation : loads_) {
            spec.onLoad(operation);
        }
        for (const Operation<Sample>& operation : spectra_) {
            spec.onSpectrum(operation);
        }
        for (const Operation<Sample>& operation : stores_) {
            spec.onStore(operation);
        }
        return spec;
    }

    const Bindings& bindings() const { return bindings_; }
    const std::string& text() const { return text_; }
    bool storeReadsChannels() const { return storeReadsChannels_; }
    bool takesMean() const { return text_.find("mean(") != std::string::npos; }

private:
    /// One operation, which turns the scene's value into one of this shape.
    Operation<Sample> drawMap(const char* stage, Scene& scene, const Shape& shape, Ending ending);
    Operation<Sample> drawWrite(const char* stage, const Scene& scene);
    Operation<Sample> lessMean(Scene& scene);
    Formula drawFormula(FormulaMaker& maker, Ending ending);

    Dice& dice_;
    Type precision_;

    std::vector<Operation<Sample>> loads_;
    std::vector<Operation<Sample>> spectra_;
    std::vector<Operation<Sample>> stores_;
    Bindings bindings_;
    std::string text_;
    bool storeReadsChannels_ = false;
};

} // namespace gpuconv::trials
