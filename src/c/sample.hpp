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

/// The state of one call of a C operation. It owns the expressions and the arrays that the operation makes,
/// so their handles are valid until the operation returns.
struct gpuconv_sample {
    const gpuconv::Sample& element;
    const gpuconv::Bin* bin; ///< `element` as a `Bin` in an operation on the spectrum, and otherwise null.

    std::deque<gpuconv_expr_state> expressions = {};
    std::deque<gpuconv_array_state> arrays = {};
    std::optional<std::vector<gpuconv::Expr>> channels = {};

    /// The first exception of any call on this sample. It is rethrown only once the operation has returned,
    /// because an exception must not unwind the caller's C frames.
    std::exception_ptr error = {};
};

namespace gpuconv::c {

/// Returns the result of `work`, and keeps any exception in `sample->error`. The result is zero or null if
/// `work` throws, if an earlier call on the sample has failed, or if the sample is null.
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

/// Runs `work` through `attempt`, and returns a handle to the `Expr` that it gives. The sample owns the
/// handle.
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
