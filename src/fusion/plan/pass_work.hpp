#pragma once

#include "fft/butterfly.hpp"
#include "fusion/plan/direct_sum.hpp"
#include "fusion/plan/partials.hpp"
#include "fusion/plan/relocation.hpp"
#include "fusion/plan/spectrum_layout.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

struct Finishing;

/// One digit of a position along an axis, when that position is written in mixed radix. Forward is decimation
/// in frequency, in place: a butterfly turns a digit of the sample's number into a digit of the bin's, and
/// nothing is ever reordered. A batch axis is one digit that no butterfly touches.
///
/// For example, a complex transform of length 32 with radices 4 and 8 has a digit a of weight 8 and a digit b
/// of weight 1. Position 8a + b starts with sample 8a + b, and ends with the bin of frequency a + 4b.
struct Digit {
    int axis = 0;  ///< The axis of the grid that it is a digit of.
    Extent extent; ///< How many values it takes. If this pass transforms it, these are the butterfly's bins.
    std::int64_t weight = 1; ///< The position is the sum of digit times weight.

    // Only in a pass that *sees frequencies*: one that reads or writes a natural spectrum, or runs
    // `onSpectrum`. There each factor of the transform has a digit of its own.
    std::int64_t frequencyWeight = 1; ///< The frequency is the sum of digit times this.
    std::int64_t radix = 1;

    int label = 0;              ///< That of its axis of the grid.
    bool sharesFilter = false;  ///< It counts items of a batch that all take the same filter.
    bool countsFilters = false; ///< It counts items of a batch that each have their own.
    bool isRun = false;         ///< It counts along the `Runs` of a function.
    bool isHeld = false;        ///< It counts channels whose values a thread holds together for another plan.

    // Only in the pass that multiplies.
    bool isBank = false;   ///< It counts the filters of a bank: the source is the same all along it.
    bool isSummed = false; ///< The products along it are added up, so one work-group takes all of it.
    bool isMixed = false;  ///< It counts the channels that a matrix mixes.
};

/// One thing that a stage does to the values in a thread's registers.
enum class Step {
    Forward,  ///< The butterfly, then its twiddles.
    Multiply, ///< Multiplies by the filter's stored spectrum, and mixes the channels.
    Inverse,  ///< The adjoint of `Forward`.
    Keep,     ///< Scales the bins and writes them to the stored spectrum, in place of the sink.
    Recall,   ///< Loads the bins from the stored spectrum, in place of the source, and scales them.
    Sum,      ///< Sums a result directly, in place of loading it from the source.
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
///
/// For example, a convolution of length 32 in one pass has three stages: a forward radix-4 one; a radix-8 one
/// with the steps `Forward`, `Multiply` and `Inverse`; and an inverse radix-4 one.
struct PassWork {
    std::vector<Digit> digits; ///< From the outermost in.
    std::vector<Stage> stages;

    Type type = Type::ComplexFloat32; ///< The complex type of the arithmetic.
    ArrayView source;
    ArrayView sink;
    ArrayView bins; ///< The bins as `onSpectrum` sees them, in a pass that multiplies.
    std::shared_ptr<const Entries> entries;
    std::vector<Steps> coordinates;  ///< The coordinates that the problem's functions use.
    bool mayBeInPlace = false;       ///< The problem's output may be the same memory as its input.
    std::vector<const Node*> totals; ///< The totals in the source's function, each after those that it needs.
    /// The extent of each axis of the grid. The pass skips what lies beyond a variable one.
    std::vector<Extent> axisExtents;

    /// The work of the step `Sum`. In a pass without that step, it mends the results before they go to the
    /// sink.
    std::shared_ptr<const DirectSum> direct;

    std::vector<Partials> partials; ///< One for each reduction of its functions.

    /// Set in the pass that finishes reductions, which does nothing else.
    std::shared_ptr<const Finishing> finishing;

    std::shared_ptr<const Relocation> relocation; ///< Only in a chain.

    int realDigit = -1; ///< In a pass that sees frequencies, the digit of the transform's first butterfly.

    /// The digits that count a matrix's channels before the multiply and after it, or -1.
    int inputDigit = -1;
    int outputDigit = -1;

    // Only in a pass that uses the stored spectrum, in a step `Multiply`, `Keep` or `Recall`.
    std::shared_ptr<const SpectrumLayout> spectrumLayout;
    Argument spectrum{BufferRole::Spectrum};
    double spectrumBytes = 0;   ///< An estimate of the spectrum's size, known before it is laid out.
    bool conjugates = false;    ///< It multiplies by the spectrum's conjugate, for a correlation.
    bool takesOneEntry = false; ///< It is launched for each entry, with that entry's number and memory.

    /// The factor that the pass applies to the bins: where it multiplies, keeps or recalls them, or where it
    /// reads or writes a natural spectrum.
    double scale = 1;
    bool callScales = false; ///< The call's `scaleNumber` is a further factor there.

    /// The middle stage, which is the one that multiplies, if any does.
    const Stage& middle() const { return stages[stages.size() / 2]; }

    /// The stage that reads or writes `source`, `bins` or `sink`.
    const Stage& stageOf(const ArrayView& view) const {
        return &view == &source ? stages.front() : &view == &bins ? middle() : stages.back();
    }

    /// What a launch binds for one of the buffers that the views and the functions name.
    Argument bound(const Argument& own) const { return relocation ? (*relocation)(own) : own; }

    bool multiplies() const { return middle().has(Step::Multiply); }

    bool sumsDirectly() const { return middle().has(Step::Sum); }

    bool mends() const { return direct && !sumsDirectly(); }

    /// Whether its results overwrite the samples that it may need to mend them. All threads then hold theirs
    /// until none needs a sample.
    bool holdsResults() const {
        return mends() && mayBeInPlace && source.role == BufferRole::Input && sink.role == BufferRole::Output;
    }

    /// Whether some stage's butterflies run along a digit.
    bool transforms(int digit) const {
        return std::ranges::find(stages, digit, &Stage::digit) != stages.end();
    }

    /// The independent transforms in the pass: the product of the digits that it does not transform.
    std::int64_t lines() const;

    /// The digit that counts the items of the batch, if a call may take fewer than were planned.
    std::optional<int> itemDigit() const;

    /// The view whose function has runs, or null.
    const ArrayView* runView() const;

    /// How far a view moves for one step of a digit: in positions (`weightIn`), and in elements (`strideIn`).
    /// Both are 0 where the view broadcasts.
    std::int64_t weightIn(const ArrayView& view, int digit) const {
        const Digit& own = digits[digit];
        return view.axes[own.axis].length == 1 ? 0 : view.isSpectral ? own.frequencyWeight : own.weight;
    }
    std::int64_t strideIn(const ArrayView& view, int digit) const {
        return view.axes[digits[digit].axis].line.stride * view.axes[digits[digit].axis].scale *
               weightIn(view, digit);
    }

    /// The channels or entries of a view that have buffers of their own; just 0 if it is one buffer.
    std::vector<int> partsOf(const ArrayView& view) const;

    /// The source and the sink, and the operands of a direct sum.
    std::vector<const ArrayView*> views() const;

    /// The functions of its views, and those that address its arrays.
    std::vector<const Function*> functions() const;

    /// The arrays that it reads or writes, apart from the stored spectrum, as they are `bound`. An array may
    /// come more than once.
    std::vector<Memory> arrays() const;
};

} // namespace gpuconv::fusion
