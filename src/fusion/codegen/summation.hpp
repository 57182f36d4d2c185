#pragma once

#include "fusion/codegen/memory/array_access.hpp"

namespace gpuconv::fusion {

/// Generates the code with which one thread sums one output of the pass's `DirectSum`, straight from device
/// memory. A product counts only where both operands have a term, so a NaN reaches no further than it must.
class Summation {
public:
    explicit Summation(PassContext& context) : context_(context), sum_(*context.pass.direct) {}

    /// An output of the sum: its number along each axis, as `SumAxis` counts them.
    struct Output {
        std::vector<Position> positions;
        ir::Value exists;
    };

    /// The output that the first value of a butterfly goes to.
    Output outputAt(const ThreadCoord& coord) const;

    /// `Fast` code writes out several terms. `Short` code is for what seldom runs.
    enum class Speed { Fast, Short };

    /// The scaled sum. `coord` may be any coordinate of the pass.
    fft::Complex of(const ThreadCoord& coord, const Output& output, Speed speed) const;

    /// Whether some tap of an output is not finite, or is no term of the sum. Only then does it matter which
    /// products count.
    ir::Value hasOddTap(const ThreadCoord& coord, const Output& output) const;

private:
    /// One product of an output.
    struct Term {
        std::vector<Position> sample;
        std::vector<Position> tap;
        ir::Value exists;
    };

    using Visit = std::function<void(const Term&)>;

    /// Emits `visit` for the terms along the axes from `axis` on, and `unrolled` of them at most without a
    /// loop.
    void forEachTerm(std::span<const SumAxis> axes, const Output& output, std::int64_t unrolled, Term term,
                     const Visit& visit) const;

    ArrayAccess::Loaded loadTap(const ArrayView& taps, const ThreadCoord& coord, const Term& term) const;

    PassContext& context_;
    const DirectSum& sum_;
};

/// Loads a tap from the source of a pass that keeps taps, as `ArrayView::marksAbsent` wants it stored.
fft::Complex markedTap(PassContext& context, const ThreadCoord& coord);

} // namespace gpuconv::fusion
