#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gpuconv::trials {

/// Random choices that a seed fixes on every platform, as those of the standard library are not.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed) {}

    template <class Integer>
    Integer between(std::type_identity_t<Integer> low, Integer high) {
        return low + static_cast<Integer>(next() % static_cast<std::uint64_t>(high - low + 1));
    }

    bool oneIn(int n) { return between(1, n) == 1; }

    /// From -1 to 1.
    double uniform() { return static_cast<double>(next() >> 11) * 0x1p-52 - 1; }

    template <class T>
    T pick(const std::vector<T>& choices) {
        return choices[next() % choices.size()];
    }

    template <class T>
    void shuffle(std::vector<T>& items) {
        for (std::size_t left = items.size(); left > 1; --left) {
            std::swap(items[left - 1], items[next() % left]);
        }
    }

private:
    /// SplitMix64.
    std::uint64_t next() {
        std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
        return z ^ (z >> 31);
    }

    std::uint64_t state_;
};

} // namespace gpuconv::trials
