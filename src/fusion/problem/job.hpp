#pragma once

#include "fusion/problem/splitting.hpp"

#include <string_view>

namespace gpuconv::fusion {

/// The totals of an input's function as stages of their own, and the function that reads their results.
struct TotalsApart {
    Problems problems;
    std::shared_ptr<const Function> function;
    Temporaries temporaries; ///< Those of its job, and its own.

    bool operator==(const TotalsApart&) const = default;
};

/// A problem with the reductions that precede it and follow it.
struct Job {
    Problem problem;
    Problems parts; ///< If there are any, these transforms do the problem's work.
    Problems preceding;
    Problems reductions;
    Temporaries temporaries;                ///< The arrays that its functions and its other problems use.
    std::optional<TotalsApart> totalsApart; ///< For when the problem's totals cannot be fused.
    std::optional<std::int64_t> workspaceLimit;

    void takeTotalsApart();

    bool operator==(const Job&) const = default;
};

/// Why a call cannot take only some items along axis 0, for a job whose first axis has a fixed extent.
std::string_view reasonForWholeBatch(const Job& job);

} // namespace gpuconv::fusion
