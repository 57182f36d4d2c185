#pragma once

#include "fft/butterfly.hpp"
#include "fusion/plan/storage.hpp"
#include "support/integers.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace gpuconv::fusion {

/// One digit of a position along an axis. Forward is decimation in frequency, in place: a butterfly turns a
/// digit of the sample's number into a digit of the bin's, and nothing is ever reordered.
struct Digit {
    int axis = 0;
    Extent extent;           ///< For a digit that this pass transforms, the butterfly's bins.
    std::int64_t weight = 1; ///< The position is the sum of digit times weight.
    std::int64_t width = 1;  ///< How much of it a tile takes: all, if it is transformed.
    std::int64_t turns = 1;  ///< Tiles that one work-group takes in a loop.

    // In a pass that sees frequencies, each factor has a digit of its own.
    std::int64_t frequencyWeight = 1;
    std::int64_t radix = 1;

    bool sharesKernel = false; ///< It counts items of a batch that all take the same kernel.
    std::int64_t perSlice = 0; ///< If positive, one launch takes only so much of it.
    bool isRun = false;        ///< It counts along the `Runs` of a function, in the pass's loop.

    // In the pass that multiplies.
    bool isBank = false;   ///< The source is the same all along it.
    bool isSummed = false; ///< The products along it are added up, so one work-group takes all of it.
    bool isMixed = false;  ///< A thread holds its whole width while it multiplies.

    std::int64_t inLaunch() const { return perSlice > 0 ? perSlice : extent.bound; }
    std::int64_t tiles() const { return ceilDivide(inLaunch(), width * turns); }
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
    int digit = 0;
    fft::Butterfly butterfly;
    std::vector<Step> steps;
    std::vector<int> lanes;       ///< The tile's other digits as they count butterflies, fastest first.
    bool staysInSubgroup = false; ///< The next stage reads only cells that its own subgroup wrote.
    bool unrolled = false;        ///< Its rounds are written out, rather than looped over.

    bool has(Step step) const { return std::ranges::find(steps, step) != steps.end(); }
};

struct Relay;

/// Repeats the passes between a kernel's taps and its stored spectrum, once for each entry of a matrix or
/// once for all entries.
struct EntryLoop {
    struct Turn {
        int entry = 0;     ///< Plain channels share their parities, so all of them count as entry 0.
        int firstPart = 0; ///< The first of the entry's buffers, if each entry has its own.
        std::int64_t tapsOffset = 0; ///< In bytes.
        std::int64_t spectrumOffset = 0;
    };

    Argument taps; ///< The first buffer of the taps.
    std::vector<Turn> turns;
};

/// One trip through memory. It is a launch, unless it shares one with its neighbours in a `Relay`.
///
/// A pass that multiplies may have one loop. Over the terms of a sum, it repeats the stages before the
/// multiply. Over a bank of kernels, it repeats those after. Either way the other half's bins wait in
/// registers. In place of those, any pass may loop as a whole over the runs of a function.
struct Pass {
    std::vector<Digit> digits; ///< From the outermost in.
    std::vector<Stage> stages;
    Type type = Type::ComplexFloat32; ///< Of arithmetic and of the tile.
    ArrayView source;
    ArrayView sink;
    ArrayView bins; ///< As `onSpectrum` sees them, in a pass that multiplies.
    std::shared_ptr<const Entries> entries;
    std::vector<Steps> coordinates;
    bool mayBeInPlace = false;
    std::vector<const Node*> totals; ///< Of the source's function, as in `Grid`.
    int realDigit = -1;              ///< That of the first butterfly of all, in a pass that sees frequencies.

    /// The mixed digits, or -1. The channels before the multiply and those after it share their cells.
    int inputDigit = -1;
    int outputDigit = -1;

    // Of a pass that multiplies, keeps or recalls.
    std::shared_ptr<const Storage> storage;
    Argument spectrum{Slot::Spectrum};
    ir::Reuse spectrumReuse = ir::Reuse::Likely;
    double spectrumBytes = 0;   ///< Roughly; known before the storage is.
    double scale = 1;           ///< Also of a pass that reads or writes a natural spectrum.
    bool conjugates = false;    ///< It multiplies by the conjugate.
    bool takesOneEntry = false; ///< It is launched for each entry, with that entry's number and memory.

    std::vector<int> groupOrder;           ///< The digits as they count work-groups, fastest first.
    std::vector<int> loopOrder;            ///< The digits as they count turns, fastest first.
    std::vector<std::int64_t> cellStrides; ///< For each digit, in the tile.
    int threads = 1;
    int residentGroups = 1;
    int subgroupSize = 0;
    bool hasInt64 = true; ///< As in the device's limits.
    bool unrollsLoop = false;
    bool isHalved = false; ///< As in `Tiling`.
    std::shared_ptr<const Relay> relay;
    std::shared_ptr<const EntryLoop> entryLoop; ///< Shared by the consecutive passes that it repeats.

    /// If positive, it and the passes next to it take the batch in slices of so many items.
    std::int64_t sliceItems = 0;
    bool opensSlice = false;

    /// If positive, halfway through, fetch the source of a work-group this far on.
    std::int64_t prefetchDistance = 0;

    const Stage& middle() const { return stages[stages.size() / 2]; }
    bool multiplies() const { return middle().has(Step::Multiply); }

    std::int64_t groups() const;

    /// The turns of its loop, if that is of this kind; else 1.
    std::int64_t sumTurns() const;
    std::int64_t bankTurns() const;
    std::int64_t runTurns() const;

    /// The view whose function has runs, or null.
    const ArrayView* runView() const;

    /// The scalars that a thread keeps in registers for each butterfly of a stage: totals and running sums.
    int keptScalars(const Stage& stage) const;

    /// A plain sum of many terms would miss the accuracy bound.
    bool compensatesSum() const { return sumTurns() > 128; }

    int inputs() const { return inputDigit < 0 ? 1 : static_cast<int>(digits[inputDigit].width); }
    int outputs() const { return outputDigit < 0 ? 1 : static_cast<int>(digits[outputDigit].width); }

    /// The mixed digit that lives in the other one's cells, or -1.
    int lodgerDigit() const { return inputs() < outputs() ? inputDigit : outputDigit; }

    /// The digit that a call may shorten, if any.
    std::optional<int> itemDigit() const;

    /// The values in a tile, and the cells that they span with padding. A single stage needs no cells.
    std::int64_t tileSize() const;
    std::int64_t sharedCells() const;

    std::int64_t cellBytes() const { return sizeOf(type) / (isHalved ? 2 : 1); }
    std::int64_t sharedBytes() const { return sharedCells() * cellBytes(); }

    std::int64_t butterflies(const Stage& stage) const;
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

    /// How far a view moves for one step of a digit, in positions and in elements.
    std::int64_t weightIn(const ArrayView& view, int digit) const {
        const Digit& own = digits[digit];
        return view.axes[own.axis].length == 1 ? 0 : view.isSpectral ? own.frequencyWeight : own.weight;
    }
    std::int64_t strideIn(const ArrayView& view, int digit) const {
        return view.axes[digits[digit].axis].line.stride * weightIn(view, digit);
    }

    /// The channels or entries of a view that have memory of their own; else just 0.
    std::vector<int> partsOf(const ArrayView& view) const;

    std::vector<const Function*> functions() const;

    /// The arrays that it reads or writes, apart from the stored spectrum. An array may come more than once.
    std::vector<Memory> arrays() const;

    /// Whether it is launched again for each slice of the batch.
    bool repeatsForSlices() const { return sliceItems > 0 && itemDigit(); }
};

} // namespace gpuconv::fusion
