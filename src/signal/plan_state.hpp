#pragma once

#include "runtime/stream_order.hpp"
#include "signal/lines.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/signal/plan.hpp>

#include <functional>

namespace gpuconv::signal {

/// first, first + step and so on. The last `negative` of them are a whole `count` of steps lower.
struct Ticks {
    std::int64_t count = 0;
    double first = 0;
    double step = 0;
    std::int64_t negative = 0;
};

struct PlanState {
    /// The arrays are on the device, and the options hold only the stream.
    using Run =
        std::function<void(const std::vector<ConstView>& inputs, const View& output, ApplyOptions options)>;

    Plan finish() && { return Plan(std::make_shared<const PlanState>(std::move(*this))); }

    Device device;
    Signals input;
    Signals output;
    std::vector<PlanInfo> parts;
    Run run;
    std::size_t inputs = 1;
    Ticks frequencies;
    Ticks times;

    /// Of the buffers that `run` passes from one part to the next. The parts order their own workspaces.
    std::shared_ptr<runtime::StreamOrder> order = std::make_shared<runtime::StreamOrder>();
};

/// Moves a plan to where a `Run`, which must be copyable, can hold it.
template <class Part>
std::shared_ptr<const Part> shared(Part part) {
    return std::make_shared<const Part>(std::move(part));
}

} // namespace gpuconv::signal
