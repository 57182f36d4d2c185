#pragma once

#include "fusion/codegen/kernel_builder.hpp"
#include "fusion/codegen/thread_coord.hpp"

#include <map>

namespace gpuconv::fusion {

/// Replaces parts of a pass's functions by table look-ups. A part qualifies if it depends only on the index
/// along the axis of its stage's butterflies, as a window or a fixed frequency response does. The host
/// evaluates it and appends the values to the twiddle table, in the order that threads read them.
class Tabulation {
public:
    Tabulation(const Pass& pass, fft::TwiddleTable& table);

    /// Loads the value of `node` at value `k` of a butterfly from the table. Gives nothing if the node is not
    /// tabulated.
    std::optional<ir::Value> find(const Node& node, KernelBuilder& kernel, const ThreadCoord& coord,
                                  int k) const;

private:
    /// Where one node's values are in the table. Each complex entry holds two reals, for values k and k + 1
    /// of a butterfly, with k even.
    struct Lookup {
        std::int64_t start = 0;
        std::vector<std::int64_t> strides; ///< The stride in the table of each digit of the pass.
    };

    void add(const Pass& pass, const ArrayView& view, const Stage& stage, fft::TwiddleTable& table);

    std::map<const Node*, Lookup> lookups_;
};

} // namespace gpuconv::fusion
