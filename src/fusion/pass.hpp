#pragma once

#include "fft/butterfly.hpp"
#include "fusion/array_view.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

/// One digit of a position along an axis. Forward is decimation in frequency, in place: a butterfly turns a
/// digit of the sample's number into a digit of the bin's, and nothing is ever reordered.
struct Digit {
    int axis = 0;
    std::int64_t extent = 1;   ///< For a digit that this pass transforms, the butterfly's bins.
    std::int64_t weight = 1;   ///< The position is the sum of digit times weight.
    std::int64_t width = 1;    ///< How much of it one work-group takes: all, if it is transformed.
    bool sharesKernel = false; ///< It counts items of a batch that all take the same kernel.
    std::int64_t perItem = 0;  ///< As in `Axis`.

    std::int64_t tiles() const { return ceilDivide(extent, width); }
};

enum class Step {
    Forward,  ///< The butterfly, then its twiddles.
    Multiply, ///< By the kernel's spectrum.
    Inverse,  ///< The adjoint of `Forward`.
    Keep,     ///< Scales the bins and stores them as the kernel's spectrum, in place of the sink.
};

/// What a thread does to one butterfly's values in registers. The first stage reads the source, the last
/// writes the sink, and between stages the values pass through the tile in shared memory. A butterfly writes
/// the cells that it read, so one barrier is enough for each exchange.
struct Stage {
    int digit = 0;
    fft::Butterfly butterfly;
    std::vector<Step> steps;
    std::vector<int> lanes;       ///< The tile's other digits as they count butterflies, fastest first.
    bool staysInSubgroup = false; ///< The next stage reads only cells that its own subgroup wrote.
    bool unrolled = false;        ///< Its rounds are written out, rather than looped over.

    bool has(Step step) const { return std::ranges::find(steps, step) != steps.end(); }
};

/// Where a pass finds the kernel's spectrum, which is stored in the order that threads read it.
struct SpectrumLayout {
    int binsPerElement = 1;
    std::vector<std::int64_t> strides; ///< For each digit, in elements.
    std::int64_t bytes = 0;
    double scale = 1;
};

/// One launch.
struct Pass {
    std::vector<Digit> digits; ///< From the outermost in.
    std::vector<Stage> stages;
    Type type = Type::ComplexFloat32; ///< Of arithmetic and of the tile.
    ArrayView source;
    ArrayView sink;
    SpectrumLayout spectrum;

    std::vector<int> groupOrder;           ///< The digits as they count work-groups, fastest first.
    std::vector<std::int64_t> cellStrides; ///< For each digit, in the tile.
    int threads = 1;
    int residentGroups = 1;
    int subgroupSize = 0;
    std::int64_t prefetchDistance =
        0; ///< If positive, halfway through, fetch the source of a work-group this far on.

    bool multiplies() const { return stages[stages.size() / 2].has(Step::Multiply); }

    std::int64_t groups() const;

    /// The digit that a call may shorten, if any.
    std::optional<int> itemDigit() const;

    /// The values in a tile, and the cells that they span with padding. A single stage needs no cells.
    std::int64_t tileSize() const;
    std::int64_t sharedCells() const;

    std::int64_t butterflies(const Stage& stage) const { return tileSize() / digits[stage.digit].width; }
    std::int64_t rounds(const Stage& stage) const { return ceilDivide(butterflies(stage), threads); }

    /// The butterfly that a thread takes in a round. Where the threads divide them evenly, each subgroup
    /// takes a consecutive run, so that more exchanges stay within it.
    template <class Integer>
    Integer butterflyOf(const Stage& stage, Integer thread, Integer round) const {
        if (subgroupSize == 0 || threads % subgroupSize != 0 || butterflies(stage) % threads != 0) {
            return thread + round * threads;
        }
        return thread + thread / subgroupSize * (subgroupSize * (rounds(stage) - 1)) + round * subgroupSize;
    }

    /// How far a view moves for one step of a digit, in elements.
    std::int64_t strideIn(const ArrayView& view, int digit) const {
        return view.axes[digits[digit].axis].stride * digits[digit].weight;
    }
};

} // namespace gpuconv::fusion
