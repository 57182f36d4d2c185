#include "trials/random_trial.hpp"

#include "trials/oracle.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace gpuconv::trials {
namespace {

class TrialMaker {
public:
    TrialMaker(unsigned seed, const Population& population) : random_(seed), population_(population) {}

    Trial make() {
        Trial trial{.type = type(), .mode = pick(allModes), .limits = limits()};
        drawShapes(trial);
        trial.scale = oneIn(3) ? pick<double>({0.37, 5, -1}) : 1;
        trial.onHost = oneIn(5);
        trial.offset = between(0, 3);

        if (oneIn(4)) {
            trial.inputType = type();
            trial.kernelType = type();
        }
        if (oneIn(8)) {
            trial.outputType = population_.float64 && oneIn(2) ? Type::ComplexFloat64 : Type::ComplexFloat32;
        }

        const Shape output = trial.spec().outputShape();
        trial.inPlace = output == trial.input &&
                        trial.spec().outputType() == trial.inputType.value_or(trial.type) && oneIn(2);
        trial.inputStrides = strides(trial.input, !trial.inPlace);
        trial.kernelStrides = strides(trial.kernel, true);
        trial.outputStrides = trial.inPlace ? Strides() : strides(output, false);
        drawCall(trial, output);
        return trial;
    }

private:
    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
    bool oneIn(int n) { return between(1, n) == 1; }

    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_() % choices.size()];
    }

    Type type() {
        return population_.float64 ? pick(allTypes) : pick<Type>({Type::Float32, Type::ComplexFloat32});
    }

    std::string limits() {
        if (!population_.lowersLimits || oneIn(6)) {
            return "";
        }
        const int shared = pick<int>({0, 64, 128, 256, 1000, 4096});
        const int threads = pick<int>({1, 3, 4, 16, 32, 64, 100});
        return fmt::format("shared={},threads={},registers={}", shared, threads,
                           pick<int>({24, 36, 48, 64, 255}));
    }

    void addConvolvedAxis(Trial& trial, int longest, bool kernelLarger) {
        const int n = between(1, longest);
        const int k = oneIn(3) ? n : between(1, oneIn(2) ? longest : std::min(longest, 5));
        const bool swaps = trial.mode == Mode::Valid && kernelLarger != (k > n);
        trial.input.push_back(swaps ? k : n);
        trial.kernel.push_back(swaps ? n : k);
    }

    void addBatchAxis(Trial& trial, int longest) {
        const int n = between(1, longest);
        trial.input.push_back(oneIn(4) ? 1 : n);
        trial.kernel.push_back(oneIn(2) ? 1 : n);
    }

    void drawShapes(Trial& trial) {
        const int rank = std::min(oneIn(10) ? between(4, 8) : between(1, 3), population_.mostAxes);
        const int longest = std::max(2, static_cast<int>(std::pow(population_.mostElements, 1.0 / rank)));
        const int surelyConvolved = between(0, rank - 1);
        const bool kernelLarger = oneIn(4);

        for (int a = 0; a < rank; ++a) {
            if (a == surelyConvolved || oneIn(2)) {
                trial.axes.push_back(oneIn(2) ? a : a - rank);
                addConvolvedAxis(trial, longest, kernelLarger);
            } else {
                addBatchAxis(trial, longest);
            }
        }

        Shape& shorter = oneIn(2) ? trial.input : trial.kernel;
        while (shorter.size() > 1 && shorter.front() == 1) {
            shorter.erase(shorter.begin());
        }
    }

    void drawCall(Trial& trial, const Shape& output) {
        trial.ownStream = oneIn(4);
        trial.callerWorkspace = oneIn(4);
        if (trial.axes.front() % std::ssize(output) != 0 && oneIn(3)) {
            trial.items = between(0, static_cast<int>(output.front()));
        }
        if (trial.onHost && oneIn(2)) {
            trial.memory = elementsOf(output) * between(1, 4);
        }
    }

    /// The axes in any order, with gaps, some reversed; for an operand, some repeating.
    Strides strides(const Shape& shape, bool mayOverlap) {
        if (oneIn(2)) {
            return {};
        }
        std::vector<std::size_t> order(shape.size());
        std::iota(order.rbegin(), order.rend(), 0);
        if (oneIn(2)) {
            std::ranges::shuffle(order, random_);
        }

        Strides strides(shape.size());
        std::int64_t step = between(1, 2);
        for (const std::size_t a : order) {
            // Repeats along a long axis would make the data far from random.
            const bool repeats = mayOverlap && shape[a] <= 3 && oneIn(4);
            strides[a] = repeats ? 0 : oneIn(4) ? -step : step;
            step = step * shape[a] + (oneIn(3) ? 1 : 0);
        }
        return strides;
    }

    std::mt19937 random_;
    Population population_;
};

} // namespace

Trial randomTrial(unsigned seed, const Population& population) {
    return TrialMaker(seed, population).make();
}

} // namespace gpuconv::trials
