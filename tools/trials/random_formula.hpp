#pragma once

#include "trials/checked_call.hpp"
#include "trials/dice.hpp"

#include <gpuconv/operation.hpp>

namespace gpuconv::trials {

/// What an operation can see. The optional fields broadcast to the stage's shape.
struct Scene {
    Field value;
    std::optional<int> channelAxis;

    /// At the load, the axes that a mean runs over; or empty if the plan may take none.
    std::vector<bool> meanAxes;

    /// In the spectrum, the transform's length along each axis, or 0 along a batch axis.
    Shape lengths;
    std::optional<Field> inputSpectrum;
    std::optional<Field> kernelSpectrum;

    /// Whether the number of channels changes in this stage. Nothing may then depend on a channel's index.
    bool recounts = false;

    std::optional<Field> input;
    std::optional<Field> oldOutput;
};

/// A formula three times: as text, for the device, and evaluated at each place of its stage. A condition's
/// values are 0 and 1.
struct Formula {
    std::string text;
    std::function<Expr(const Sample&)> build;
    Field field;
    Bindings bindings;
};

/// Draws the formulas of one operation.
class FormulaMaker {
public:
    /// `precision` is the plan's real type, and `shape` that of the operation's result.
    FormulaMaker(Dice& dice, Type precision, const Scene& scene, Shape shape);

    /// A function of the scene's value, and seldom much worse conditioned.
    Formula formula();

    /// One that device and host decide alike.
    Formula condition();

    Formula realPart(const Formula& formula) const;
    Formula madeComplex(const Formula& formula);

private:
    Formula tree(int depth, bool hasValue);
    Formula selection(const Formula& ifTrue, const Formula& ifFalse);
    Formula leaf();
    Formula value();
    Formula factor();
    Formula frequency();
    Formula parameter();
    Formula read();

    int anyAxis();
    int transformedAxis();
    int numberOf(int axis);
    Field inChannel(const Field& field, int channel) const;

    /// Times a power of two that brings its RMS near 1.
    Formula normalised(const std::string& text, const std::function<Expr(const Sample&)>& build,
                       const Field& field) const;

    Dice& dice_;
    Type precision_;
    const Scene& scene_;
    Shape shape_;
};

/// Adds to `bindings` those of the others that it lacks.
void merge(Bindings& bindings, const Bindings& others);

/// An array of random values with random strides, and a name of its own.
struct RandomArray {
    RandomArray(Dice& dice, Type type, const Shape& shape, bool isWritten);

    std::string name;
    std::string text;
    Strides strides;
    Array array;
    StridedArray memory;
    Field field;
};

} // namespace gpuconv::trials
