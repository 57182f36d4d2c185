#include "execution/compiled_taps.hpp"

#include "fusion/codegen/lowering.hpp"

namespace gpuconv {

using fusion::Slot;
using fusion::TapsPlan;

CompiledTaps::CompiledTaps(const Device& device, TapsPlan plan)
    : device_(device), plan_(std::move(plan)),
      executable_(stateOf(device).open, fusion::lower(plan_.passes, "taps"), stateOf(device).target) {}

bool CompiledTaps::fitsIn(const std::optional<View>& lent) const {
    return plan_.workspaceBytes > 0 && lent && lent->size() * sizeOf(lent->type()) >= plan_.workspaceBytes;
}

void CompiledTaps::run(backend::Queue& queue, std::span<const backend::Binding> taps,
                       backend::Binding spectrum, const CompiledPlan& lender) {
    std::optional<runtime::StreamOrder::Turn> turn;
    if (fitsIn(lender.workspace())) {
        turn.emplace(lender.workspaceOrder(), queue, runtime::StreamOrder::Use::Write);
    }
    run(queue, taps, spectrum, lender.workspace());
}

void CompiledTaps::run(backend::Queue& queue, std::span<const backend::Binding> taps,
                       backend::Binding spectrum, const std::optional<View>& lent) {
    backend::Binding workspace;
    if (lent && fitsIn(lent)) {
        workspace = bindingOf(*lent);
    } else if (plan_.workspaceBytes > 0) {
        workspace_ = workspace_ ? *workspace_ : allocate(device_, plan_.workspaceBytes);
        workspace = bindingOf(*workspace_);
    }

    for (const TapsPlan::Run& run : plan_.runs) {
        std::array<backend::Binding, 2> planes;
        for (int plane = 0; plane < plan_.planes && !taps.empty(); ++plane) {
            planes[plane] = taps[run.part * plan_.planes + plane].movedBy(run.tapsOffset);
        }
        const backend::Binding entryBins = spectrum.movedBy(run.spectrumOffset);
        runtime::Bindings bound;
        bound[Slot::Kernel] = planes;
        bound[Slot::Spectrum] = {&entryBins, 1};
        bound[Slot::Workspace] = {&workspace, 1};
        executable_.enqueue(queue, bound, std::array<std::int64_t, 1>{run.entry});
    }
}

CompiledWithTaps::CompiledWithTaps(const Device& device, const PlanInfo& info)
    : CompiledWithTaps(
          device, info,
          std::async(backendOf(device).compilesBesideOtherWork() ? std::launch::async : std::launch::deferred,
                     [&] { return CompiledTaps(device, tapsPlanOf(info)); })) {}

} // namespace gpuconv
