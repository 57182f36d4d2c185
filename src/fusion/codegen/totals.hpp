#pragma once

#include "fusion/codegen/pass_context.hpp"

namespace gpuconv::fusion {

/// The totals of a source's function, in a pass that takes the whole transform. Each butterfly of the first
/// stage adds up its own samples, and those of one transform then exchange their sums through the tile.
class Totals {
public:
    /// Visits the first stage's butterflies, with their rounds written out.
    using ForEachRound =
        std::function<void(const std::function<void(const ThreadCoord&, std::int64_t round)>&)>;

    explicit Totals(PassContext& context) : context_(context), pass_(context.pass) {}

    /// Before the first stage. It leaves the tile free.
    void find(const ForEachRound& forEachRound);

    /// Gives the frame those of a butterfly that is about to load its samples.
    void provide(const ThreadCoord& coord, ir::Value round);

private:
    ir::Value ownSum(const Node& total, const ThreadCoord& coord) const;
    void exchange(const std::vector<ir::Value>& sums, const ForEachRound& forEachRound) const;

    PassContext& context_;
    const Pass& pass_;
    std::vector<std::vector<ir::Value>> variables_; ///< For each total, and for each round.
};

} // namespace gpuconv::fusion
