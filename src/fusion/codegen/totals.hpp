#pragma once

#include "fusion/codegen/pass_context.hpp"

namespace gpuconv::fusion {

/// Computes the totals that the source's function needs, such as the sum behind `mean`, in a pass that holds
/// the whole transform. Each butterfly of the first stage adds up its own samples, and the butterflies of one
/// transform then combine their sums through the tile.
class Totals {
public:
    /// Calls its argument for each of a thread's butterflies in the first stage, with the rounds unrolled.
    using ForEachRound =
        std::function<void(const std::function<void(const ThreadCoord&, std::int64_t round)>&)>;

    explicit Totals(PassContext& context) : context_(context), pass_(context.pass) {}

    /// Emits the code that computes all totals. Call it before the first stage, which may then use the tile
    /// with no further barrier.
    void find(const ForEachRound& forEachRound);

    /// Sets `PassContext::totals` for a butterfly that is about to load its samples. In a pass of several
    /// stages, `round` must be a constant.
    void provide(const ThreadCoord& coord, ir::Value round);

private:
    /// Adds up the terms of a total over one butterfly's samples.
    ir::Value ownSum(const Node& total, const ThreadCoord& coord) const;

    /// Replaces each butterfly's sum, in the variable of its round, by the sum over its whole transform.
    void exchange(const std::vector<ir::Value>& sums, const ForEachRound& forEachRound) const;

    PassContext& context_;
    const Pass& pass_;
    std::vector<std::vector<ir::Value>> variables_; ///< The totals found so far, as `[total][round]`.
};

} // namespace gpuconv::fusion
