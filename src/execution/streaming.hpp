#pragma once

#include "execution/compiled_job.hpp"
#include "execution/host_taps.hpp"
#include "execution/view_checks.hpp"

#include <variant>

namespace gpuconv {

/// What the pieces of a call multiply by: nothing; a stored spectrum that all of them share; or taps, from
/// which each prepares those that it needs.
using PieceFilter = std::variant<std::monostate, backend::Binding, const HostTaps*>;

/// Runs a call on host arrays, which pass through the device a piece at a time, and returns when they are
/// complete. `job` is the plan of a piece. Throws `LimitExceeded` if the input or the output is in device
/// memory.
void applyInPieces(const CompiledJob& job, const PieceFilter& filter, backend::Queue& queue,
                   const CheckedCall& call, const ApplyOptions& options);

} // namespace gpuconv
