#pragma once

#include "fft/twiddles.hpp"
#include "fusion/pass.hpp"
#include "ir/kernel.hpp"

#include <memory>

namespace gpuconv::fusion {

/// The work-groups of a launch, as a function of the items of the batch that a call takes.
struct GroupCount {
    std::int64_t perTile = 1;
    std::int64_t perItem = 0; ///< 0 if all of them run, however few the items.
    std::int64_t tileWidth = 1;

    std::int64_t forItems(std::int64_t items) const {
        return perItem == 0 ? perTile : perTile * ceilDivide(items * perItem, tileWidth);
    }
};

/// A pass as a kernel. If that has an integer argument, it is the number of items.
struct Launch {
    std::shared_ptr<const ir::Kernel> kernel;
    GroupCount groups;
    std::vector<Slot> arguments;
};

/// Adds the rows that the kernel reads to `twiddles`.
Launch lower(const Pass& pass, std::string name, fft::TwiddleTable& twiddles);

} // namespace gpuconv::fusion
