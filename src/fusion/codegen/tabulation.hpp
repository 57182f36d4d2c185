#pragma once

#include "fusion/codegen/kernel_builder.hpp"
#include "fusion/codegen/thread_coord.hpp"

#include <map>

namespace gpuconv::fusion {

/// Parts of a pass's functions that depend only on the index along their butterfly's axis, such as windows
/// and fixed filters. The host evaluates them into the table of twiddles, in the order that threads read
/// them.
class Tabulation {
public:
    Tabulation(const Pass& pass, fft::TwiddleTable& table);

    /// The node at value k of a butterfly, if it is tabulated.
    std::optional<ir::Value> find(const Node& node, KernelBuilder& kernel, const ThreadCoord& coord,
                                  int k) const;

private:
    /// An entry of the table holds two neighbouring values of a butterfly.
    struct Lookup {
        std::int64_t start = 0;
        std::vector<std::int64_t> strides; ///< For each digit.
    };

    void add(const Pass& pass, const ArrayView& view, const Stage& stage, fft::TwiddleTable& table);

    std::map<const Node*, Lookup> lookups_;
};

} // namespace gpuconv::fusion
