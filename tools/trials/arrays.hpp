#pragma once

#include "trials/dice.hpp"
#include "trials/problem.hpp"
#include "trials/strided_array.hpp"

namespace gpuconv::trials {

/// The shape of the array that holds the kernel. A separable one has its factors joined along one axis.
Shape storedKernelShape(const Trial& trial);

/// A trial's three arrays, blank.
struct Arrays {
    Arrays(const Trial& trial, const Problem& problem)
        : input({trial.typeOfInput(), trial.input, trial.inputStrides, trial.offset,
                 channelAxes(problem, trial.input, trial.separateInputs ? 1 : 0), trial.planarInput}),
          kernel(
              {trial.typeOfKernel(), storedKernelShape(trial), trial.kernelStrides, trial.offset,
               channelAxes(problem, trial.kernel, trial.separateEntries ? (problem.isTriangle() ? 1 : 2) : 0),
               trial.planarKernel}),
          output({trial.typeOfOutput(), problem.publicOutputShape(),
                  trial.inPlace ? trial.inputStrides : trial.outputStrides, trial.offset,
                  channelAxes(problem, problem.publicOutputShape(), trial.separateOutputs ? 1 : 0),
                  trial.planarOutput}) {}

    static Range channelAxes(const Problem& problem, const Shape& shape, int count) {
        const std::int64_t after = std::ssize(problem.axes) - problem.rowAxis - 2;
        return {std::ssize(shape) - after - count, count};
    }

    StridedArray input;
    StridedArray kernel;
    StridedArray output;
};

inline ExactArray noise(Dice& dice, const Shape& shape) {
    ExactArray array(shape);
    for (Exact& value : array.values) {
        value = {dice.uniform(), dice.uniform()};
    }
    return array;
}

/// Gives what the array holds then, after rounding and overlaps.
inline ExactArray stored(StridedArray& array, const ExactArray& values) {
    array.assign(values);
    return array.values(values.shape);
}

/// These fill an array with random values that suit the trial, and give what it holds, in the problem's
/// shape. A separable kernel is given as the product of its factors.
ExactArray randomInput(Dice& dice, const Trial& trial, StridedArray& input);
ExactArray randomKernel(Dice& dice, const Trial& trial, StridedArray& kernel);
ExactArray randomOutput(Dice& dice, const Trial& trial, StridedArray& output);

} // namespace gpuconv::trials
