#pragma once

#include "runtime/stream_order.hpp"
#include "signal/lines.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/signal/plan.hpp>

#include <functional>

namespace gpuconv::signal {

/// Evenly spaced frequencies or times: `count` values, `first`, `first + step` and so on. The last `negative`
/// of them are lowered by `count` steps, as the bins of a two-sided spectrum are. With a first of 0 and a
/// step of 1, a count of 4 with 2 negative gives 0, 1, -2, -1.
struct Ticks {
    std::int64_t count = 0;
    double first = 0;
    double step = 0;
    std::int64_t negative = 0;
};

/// What a `signal::Plan` holds. Each tool fills one in, and then calls `finish`.
struct PlanState {
    /// Enqueues the work of one call. The arrays are checked and on the device, and the options hold only the
    /// stream.
    using Run =
        std::function<void(const std::vector<ConstView>& inputs, const View& output, ApplyOptions options)>;

    Plan finish() && { return Plan(std::make_shared<const PlanState>(std::move(*this))); }

    Device device;
    Signals input;
    Signals output;
    std::vector<PlanInfo> parts; ///< Describes the convolutions and transforms that `run` applies.
    Run run;
    std::size_t inputs = 1; ///< The number of input arrays: 2 for a cross spectrum.
    Ticks frequencies;
    Ticks times;

    /// Orders the calls of a plan of several parts, which share the buffers that `run` passes from one part
    /// to the next. Each part orders the use of its own workspace.
    std::shared_ptr<runtime::StreamOrder> order = std::make_shared<runtime::StreamOrder>();
};

/// Moves a `Convolution` or an `Fft` into a `shared_ptr`, so that a `Run`, which must be copyable, can hold
/// it.
template <class Part>
std::shared_ptr<const Part> shared(Part part) {
    return std::make_shared<const Part>(std::move(part));
}

} // namespace gpuconv::signal
