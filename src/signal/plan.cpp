#include "signal/plan_state.hpp"

#include "runtime/handles.hpp"
#include "signal/device_memory.hpp"
#include "support/fail.hpp"

namespace gpuconv::signal {
namespace {

void run(const PlanState& plan, std::vector<ConstView> inputs, const View& output,
         const std::optional<Stream>& stream) {
    if (inputs.size() != plan.inputs) {
        fail(ErrorCode::InvalidArgument, "the plan takes {}",
             plan.inputs == 1 ? "one signal, not two" : "two signals, not one");
    }
    const View results = checkedView("output", output, plan.output.type, plan.output.size());
    for (ConstView& input : inputs) {
        input = checkedView("input", input, plan.input.type, plan.input.size());
    }

    Stager(plan.device).run(inputs, results, stream, [&](const std::vector<ConstView>& from, const View& to) {
        std::optional<runtime::StreamOrder::Turn> turn;
        if (plan.parts.size() > 1) {
            turn.emplace(*plan.order, queueFor(stream, plan.device), runtime::StreamOrder::Use::Write);
        }
        plan.run(from, to, optionsOn(stream));
    });
}

std::vector<double> valuesOf(const Ticks& ticks) {
    std::vector<double> values(ticks.count);
    for (std::int64_t i = 0; i < ticks.count; ++i) {
        values[i] = ticks.first +
                    ticks.step * static_cast<double>(i < ticks.count - ticks.negative ? i : i - ticks.count);
    }
    return values;
}

} // namespace

Plan::Plan(std::shared_ptr<const PlanState> state) : state_(std::move(state)) {}

void Plan::apply(const ConstView& input, const View& output, const std::optional<Stream>& stream) const {
    run(*state_, {input}, output, stream);
}

void Plan::apply(const ConstView& x, const ConstView& y, const View& output,
                 const std::optional<Stream>& stream) const {
    run(*state_, {x, y}, output, stream);
}

Shape Plan::outputShape() const {
    return state_->output.shape;
}

Type Plan::outputType() const {
    return state_->output.type;
}

std::vector<double> Plan::frequencies() const {
    return valuesOf(state_->frequencies);
}

std::vector<double> Plan::times() const {
    return valuesOf(state_->times);
}

std::vector<PlanInfo> Plan::parts() const {
    return state_->parts;
}

} // namespace gpuconv::signal
