#pragma once

#include "fft/butterfly.hpp"
#include "fusion/plan/spectrum_layout.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

/// One digit of a position along an axis, when that position is written in mixed radix. Forward is decimation
/// in frequency, in place: a butterfly turns a digit of the sample's number into a digit of the bin's, and
/// nothing is ever reordered. A batch axis is one digit that no butterfly touches.
struct Digit {
    int axis = 0;            ///< Of the grid.
    Extent extent;           ///< For a digit that this pass transforms, the butterfly's bins.
    std::int64_t weight = 1; ///< The position is the sum of digit times weight.

    // Only in a pass that sees frequencies, where each factor of the transform has a digit of its own.
    std::int64_t frequencyWeight = 1; ///< The frequency is the sum of digit times this.
    std::int64_t radix = 1;

    bool sharesFilter = false; ///< It counts items of a batch that all take the same kernel.
    bool isRun = false;        ///< It counts along the `Runs` of a function.

    // Only in the pass that multiplies.
    bool isBank = false;   ///< It counts the kernels of a bank: the source is the same all along it.
    bool isSummed = false; ///< The products along it are added up, so one work-group takes all of it.
    bool isMixed = false;  ///< It counts the channels that a matrix mixes.
};

enum class Step {
    Forward,  ///< The butterfly, then its twiddles.
    Multiply, ///< By the kernel's spectrum, mixing the channels.
    Inverse,  ///< The adjoint of `Forward`.
    Keep,     ///< Scales the bins and stores them as the kernel's spectrum, in place of the sink.
    Recall,   ///< Loads and scales the bins of the kernel's spectrum, in place of the source.
};

/// What a thread does to one butterfly's values in registers. The first stage reads the source, the last
/// writes the sink, and between stages the values pass through the tile in shared memory. A butterfly writes
/// the cells that it read, so one barrier is enough for each exchange.
struct Stage {
    int digit = 0; ///< The digit that its butterflies run along.
    fft::Butterfly butterfly;
    std::vector<Step> steps;

    bool has(Step step) const { return std::ranges::find(steps, step) != steps.end(); }
};

/// What a pass computes, whichever threads do it: it reads a source, takes it through some stages, and writes
/// a sink.
struct PassWork {
    std::vector<Digit> digits; ///< From the outermost in.
    std::vector<Stage> stages;
    Type type = Type::ComplexFloat32; ///< The complex type of the arithmetic.
    ArrayView source;
    ArrayView sink;
    ArrayView bins; ///< The bins as `onSpectrum` sees them, in a pass that multiplies.
    std::shared_ptr<const Entries> entries;
    std::vector<Steps> coordinates;
    bool mayBeInPlace = false;
    std::vector<const Node*> totals; ///< The totals in the source's function, each after those that it needs.
    int realDigit = -1; ///< In a pass that sees frequencies, the digit of the transform's first butterfly.

    /// The digits that count a matrix's channels before the multiply and after it, or -1.
    int inputDigit = -1;
    int outputDigit = -1;

    // Only in a pass that multiplies, keeps or recalls.
    std::shared_ptr<const SpectrumLayout> spectrumLayout;
    Argument spectrum{BufferRole::Spectrum};
    double spectrumBytes = 0;   ///< An estimate, which is known before the spectrum is laid out.
    bool conjugates = false;    ///< It multiplies by the conjugate.
    bool takesOneEntry = false; ///< It is launched for each entry, with that entry's number and memory.

    /// The factor on the bins that it multiplies, keeps or recalls, or on those of a natural spectrum.
    double scale = 1;

    const Stage& middle() const { return stages[stages.size() / 2]; }
    bool multiplies() const { return middle().has(Step::Multiply); }

    /// Whether it has no transform at all, as in a direct sum or a map. Its one stage then has radix 1.
    bool isPointwise() const { return stages.size() == 1 && middle().butterfly.radix == 1; }

    /// Whether some stage's butterflies run along a digit.
    bool transforms(int digit) const {
        return std::ranges::find(stages, digit, &Stage::digit) != stages.end();
    }

    /// The independent transforms in the pass: the product of the digits that it does not transform.
    std::int64_t lines() const;

    /// The digit that a call may shorten, if any.
    std::optional<int> itemDigit() const;

    /// The view whose function has runs, or null.
    const ArrayView* runView() const;

    /// How far a view moves for one step of a digit, in positions and in elements.
    std::int64_t weightIn(const ArrayView& view, int digit) const {
        const Digit& own = digits[digit];
        return view.axes[own.axis].length == 1 ? 0 : view.isSpectral ? own.frequencyWeight : own.weight;
    }
    std::int64_t strideIn(const ArrayView& view, int digit) const {
        return view.axes[digits[digit].axis].line.stride * weightIn(view, digit);
    }

    /// The channels or entries of a view that have buffers of their own; just 0 if it is one buffer.
    std::vector<int> partsOf(const ArrayView& view) const;

    std::vector<const Function*> functions() const;

    /// The arrays that it reads or writes, apart from the stored spectrum. An array may come more than once.
    std::vector<Memory> arrays() const;
};

} // namespace gpuconv::fusion
