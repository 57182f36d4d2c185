#include "compiled_taps.hpp"

#include "fusion/lowering.hpp"

#include <future>

namespace gpuconv {

using detail::Access;
using fusion::Slot;
using fusion::TapsPlan;

CompiledTaps::CompiledTaps(const Device& device, const fusion::Problem& problem, const PlanInfo& owner,
                           TapsPlan::Direction direction)
    : device_(device), plan_(problem, planOf(owner), direction, Access::state(owner).target),
      executable_(
          Access::state(device).open,
          fusion::lower(plan_.passes, direction == TapsPlan::Direction::Prepare ? "prepare" : "recall"),
          Access::state(device).target.dialect) {}

void CompiledTaps::run(backend::Queue& queue, std::span<const backend::Binding> taps,
                       backend::Binding spectrum, const std::optional<View>& lent) {
    backend::Binding workspace;
    if (lent && lent->size() * sizeOf(lent->type()) >= plan_.workspaceBytes) {
        workspace = Access::binding(*lent);
    } else if (plan_.workspaceBytes > 0) {
        workspace_ = workspace_ ? *workspace_ : allocate(device_, plan_.workspaceBytes);
        workspace = Access::binding(*workspace_);
    }

    for (const TapsPlan::Run& run : plan_.runs) {
        const backend::Binding entryTaps =
            taps.empty() ? backend::Binding() : taps[run.part].movedBy(run.tapsOffset);
        const backend::Binding entryBins = spectrum.movedBy(run.spectrumOffset);
        runtime::Bindings bound;
        bound[Slot::Kernel] = {&entryTaps, 1};
        bound[Slot::Spectrum] = {&entryBins, 1};
        bound[Slot::Workspace] = {&workspace, 1};
        executable_.enqueue(queue, bound, run.entry);
    }
}

CompiledProblem CompiledProblem::on(const Device& device, const fusion::Problem& problem,
                                    const std::function<PlanInfo(const Target&)>& plan) {
    std::optional<CompiledProblem> compiled;
    compileAccepted(device, plan, [&](const PlanInfo& info) {
        std::future<CompiledTaps> prepare = std::async(std::launch::async, [&] {
            return CompiledTaps(device, Access::state(info).piece.value_or(problem), info,
                                TapsPlan::Direction::Prepare);
        });
        compiled = {CompiledPlan(device, info), prepare.get()};
    });
    return std::move(compiled).value();
}

} // namespace gpuconv
