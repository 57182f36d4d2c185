#include "support/catch.hpp"
#include "support/trial.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace gpuconv::test {
namespace {

/// Draws valid specs over all options at once.
class TrialMaker {
public:
    explicit TrialMaker(unsigned seed) : random_(seed) {}

    Trial make(std::int64_t mostElements) {
        Trial trial{.type = pick(allTypes), .mode = pick(allModes), .limits = limits()};
        drawShapes(trial, mostElements);
        trial.scale = oneIn(3) ? pick<double>({0.37, 5, -1}) : 1;
        trial.onHost = oneIn(8);
        trial.offset = between(0, 3);

        if (oneIn(4)) {
            trial.inputType = pick(allTypes);
            trial.kernelType = pick(allTypes);
        }
        if (oneIn(8)) {
            trial.outputType = pick<Type>({Type::ComplexFloat32, Type::ComplexFloat64});
        }

        const Shape output = trial.spec().outputShape();
        trial.inPlace = output == trial.input &&
                        trial.spec().outputType() == trial.inputType.value_or(trial.type) && oneIn(2);
        trial.inputStrides = strides(trial.input, !trial.inPlace);
        trial.kernelStrides = strides(trial.kernel, true);
        trial.outputStrides = trial.inPlace ? Strides() : strides(output, false);
        return trial;
    }

private:
    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }
    bool oneIn(int n) { return between(1, n) == 1; }

    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[random_() % choices.size()];
    }

    std::string limits() {
        if (oneIn(6)) {
            return "";
        }
        const int shared = pick<int>({0, 64, 128, 256, 1000, 4096});
        const int threads = pick<int>({1, 3, 4, 16, 32, 64, 100});
        return fmt::format("shared={},threads={},registers={}", shared, threads,
                           pick<int>({24, 36, 48, 64, 255}));
    }

    void drawShapes(Trial& trial, std::int64_t mostElements) {
        const int rank = oneIn(10) ? between(4, 8) : between(1, 3);
        const int longest = std::max(2, static_cast<int>(std::pow(mostElements, 1.0 / rank)));
        const int surelyConvolved = between(0, rank - 1);
        const bool kernelLarger = oneIn(4);

        for (int a = 0; a < rank; ++a) {
            std::int64_t n = between(1, longest);
            std::int64_t k = oneIn(3) ? n : between(1, oneIn(2) ? longest : std::min(longest, 5));
            if (a == surelyConvolved || oneIn(2)) {
                trial.axes.push_back(oneIn(2) ? a : a - rank);
                if (trial.mode == Mode::Valid && kernelLarger != (k > n)) {
                    std::swap(n, k);
                }
            } else {
                k = oneIn(2) ? 1 : n;
                n = oneIn(4) ? 1 : n;
            }
            trial.input.push_back(n);
            trial.kernel.push_back(k);
        }

        Shape& shorter = oneIn(2) ? trial.input : trial.kernel;
        while (shorter.size() > 1 && shorter.front() == 1) {
            shorter.erase(shorter.begin());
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
};

std::vector<Trial> randomTrials(unsigned seed, int count, std::int64_t mostElements) {
    TrialMaker maker(seed);
    std::vector<Trial> trials(count);
    std::ranges::generate(trials, [&] { return maker.make(mostElements); });
    return trials;
}

} // namespace

TEST_CASE("Every length from 1 to 300 is right", "[sweep]") {
    std::vector<Trial> trials;
    for (std::int64_t n = 1; n <= 300; ++n) {
        for (const Type type : allTypes) {
            trials.push_back(
                {.type = type, .input = {2, n}, .kernel = {n}, .mode = Mode::Circular, .mostLaunches = 1});
        }
        trials.push_back({.type = allTypes[n % 4],
                          .input = {n},
                          .kernel = {2 * n - 1},
                          .mode = Mode::Same,
                          .mostLaunches = 1});
    }
    checkTrials(trials);
}

TEST_CASE("All input and kernel lengths from 1 to 9 are right in every mode", "[sweep]") {
    std::vector<Trial> trials;
    for (const Mode mode : allModes) {
        for (std::int64_t n = 1; n <= 9; ++n) {
            for (std::int64_t k = 1; k <= 9; ++k) {
                trials.push_back({Type::Float32, {n}, {k}, mode});
                trials.push_back({Type::ComplexFloat64, {n}, {k}, mode});
            }
        }
    }
    checkTrials(trials);
}

TEST_CASE("Small random specs are right under tiny limits", "[sweep]") {
    checkTrials(randomTrials(1, 3000, 150));
}

TEST_CASE("Larger random specs are right under tiny limits", "[sweep]") {
    checkTrials(randomTrials(2, 300, 5000));
}

} // namespace gpuconv::test
