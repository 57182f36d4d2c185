#pragma once

#include "c/handles.hpp"

#include <deque>
#include <exception>

struct gpuconv_expr_state {
    gpuconv::Expr value;
};

struct gpuconv_array_state {
    gpuconv::Array value;
};

/// One call of an operation.
struct gpuconv_sample {
    const gpuconv::Sample& element;
    const gpuconv::Bin* bin; ///< The same, in the spectrum.

    std::deque<gpuconv_expr_state> expressions = {};
    std::deque<gpuconv_array_state> arrays = {};
    std::optional<std::vector<gpuconv::Expr>> channels = {};

    /// The first. It waits here until the operation has returned, since it must not unwind the caller's
    /// frames.
    std::exception_ptr error = {};
};

namespace gpuconv::c {

/// What `work` returns, or zero if it or an earlier call fails.
template <class Work>
auto attempt(gpuconv_sample* sample, const Work& work) noexcept -> decltype(work()) {
    if (sample != nullptr && !sample->error) {
        try {
            return work();
        } catch (...) {
            sample->error = std::current_exception();
        }
    }
    return decltype(work())();
}

template <class Work>
gpuconv_expr build(gpuconv_sample* sample, const Work& work) noexcept {
    return attempt(sample, [&]() -> gpuconv_expr {
        return &sample->expressions.emplace_back(gpuconv_expr_state{work()});
    });
}

inline const Expr& exprOf(gpuconv_expr expr) {
    return required(expr, "expression").value;
}

} // namespace gpuconv::c
