#include "distributed/performer.hpp"

#include "distributed/blueprint.hpp"
#include "support/fail.hpp"
#include "support/footprint.hpp"

namespace gpuconv::distributed {

Performer::Performer(const Device& device, Network& network, const Share& share, const Settings& settings,
                     Transfer transfer)
    : device_(device), plan_(blueprintOf(share)), planes_(share.problem().kernel.planes()) {
    compile(settings);
    allocate(share.spec);
    uploadTwiddles(share.problem().type);
    courier_ = std::make_unique<Courier>(backendOf(device), network, transfer, plan_);
}

void Performer::compile(const Settings& settings) {
    Scheduler scheduler(device_, settings.effort, settings.tuning);
    for (std::size_t j = 0; j < plan_.jobs.size(); ++j) {
        jobs_.push_back(compileJob(device_, [&](const Target& target) {
            JobPlan plan = makePlan(plan_.jobs[j], target, nullptr, &scheduler);
            if (std::ranges::count(plan_.spectra, j) == 0) {
                plan.prepare.reset(); // It multiplies by the spectrum of another job.
            }
            return plan;
        }));
    }
}

void Performer::allocate(const CheckedSpec& spec) {
    Footprint used;
    std::int64_t workspaceBytes = 0;
    for (const CompiledJob& job : jobs_) {
        workspaceBytes = std::max(
            {workspaceBytes, job.apply.workspaceBytes(), job.prepare ? job.prepare->workspaceBytes() : 0});
        used.add(job.plan->pipeline.chirpBytes);
    }
    std::vector<std::int64_t> sizes(plan_.roomBytes.begin(), plan_.roomBytes.end());
    for (const std::size_t job : plan_.spectra) {
        sizes.push_back(jobs_[job].plan->pipeline.kernelBytes());
    }
    used.add(workspaceBytes);
    for (const std::int64_t bytes : sizes) {
        used.add(bytes);
    }
    deviceBytes_ = used.total;

    // The caller has allocated its arrays already, so only their total counts.
    used.total += spec.applied.parts * spec.applied.spanBytes() +
                  (spec.job.problem.inPlace ? 0 : spec.output.parts * spec.output.spanBytes());
    if (const DeviceLimits& limits = device_.info().limits;
        !used.fitsIn(limits.memoryBytes, limits.allocationBytes)) {
        fail(ErrorCode::LimitExceeded,
             "its share of the plan needs {} bytes, {} of them in one buffer; the device has {}, and at most "
             "{} in one buffer. Use more ranks",
             used.total, used.largest, limits.memoryBytes, limits.allocationBytes);
    }

    const auto bound = [&](std::int64_t bytes) {
        return bytes == 0 ? backend::Binding()
                          : bindingOf(memory_.emplace_back(gpuconv::allocate(device_, bytes)));
    };
    std::transform(sizes.begin(), sizes.begin() + roomCount, rooms_.begin(), bound);
    std::transform(sizes.begin() + roomCount, sizes.end(), std::back_inserter(spectra_), bound);

    // A workspace of its own saves a relay the launch that clears its counters.
    if (jobs_.size() == 1 && jobs_.front().apply.workspaceBytes() == workspaceBytes) {
        jobs_.front().apply.allocateWorkspace();
    } else if (workspaceBytes > 0) {
        workspace_ = gpuconv::allocate(device_, workspaceBytes);
    }
}

void Performer::uploadTwiddles(Type type) {
    const backend::Binding table = rooms_[static_cast<std::size_t>(Room::Twiddles)];
    if (table.memory != nullptr) {
        const std::vector<std::complex<float>> narrow(plan_.twiddles.begin(), plan_.twiddles.end());
        backendOf(device_).queue().upload(isDouble(type) ? std::as_bytes(std::span(plan_.twiddles))
                                                         : std::as_bytes(std::span(narrow)),
                                          table);
    }
}

std::string Performer::describeJobs() const {
    std::string text;
    for (std::size_t j = 0; j < jobs_.size(); ++j) {
        text += fmt::format("\nlocal plan {}\n{}", j + 1, jobs_[j].plan->describe());
    }
    return text;
}

void Performer::enqueue(const Compute& compute, backend::Queue& queue, runtime::Operands operands) const {
    const auto only = [&](Room room) { return std::span(rooms_).subspan(static_cast<std::size_t>(room), 1); };
    std::array<backend::Binding, 2> entry;
    if (compute.taps) {
        std::ranges::transform(
            operands.inputs.subspan(compute.taps->firstView, planes_), entry.begin(),
            [&](backend::Binding plane) { return plane.movedBy(compute.taps->byteOffset); });
    }
    operands.inputs = compute.taps ? entry : compute.input ? only(*compute.input) : operands.inputs;
    operands.outputs = compute.output ? only(*compute.output) : operands.outputs;
    operands.spectrum = compute.spectrum ? spectra_[*compute.spectrum] : backend::Binding();
    operands.workspace = workspace_;
    std::ranges::copy(compute.numbers, operands.numbers.begin());

    std::array<backend::Binding, mostViews + roomsAsArrays> arrays;
    std::copy_n(rooms_.begin(), roomsAsArrays, std::ranges::copy(operands.arrays, arrays.begin()).out);
    operands.arrays = arrays;
    jobs_[compute.job].apply.run(queue, operands);
}

void Performer::enqueue(const Prepare& prepare, backend::Queue& queue, const runtime::Operands& call) {
    CompiledJob& job = jobs_[plan_.spectra[prepare.spectrum]];
    const std::span<const backend::Binding> taps =
        prepare.taps
            ? std::span<const backend::Binding>(rooms_).subspan(static_cast<std::size_t>(*prepare.taps), 1)
            : call.inputs;
    const runtime::Operands operands{
        .inputs = taps, .spectrum = spectra_[prepare.spectrum], .workspace = workspace_};
    runtime::CompiledProgram& program = job.prepare.value(); // NOLINT(bugprone-unchecked-optional-access)
    if (workspace_) {
        program.run(queue, operands);
    } else {
        program.runBorrowing(&job.apply, queue, operands);
    }
}

void Performer::perform(const Script& script, backend::Queue& queue, const runtime::Operands& call,
                        Team& team) {
    for (const auto& action : script) {
        if (const auto* exchange = std::get_if<Exchange>(&action)) {
            courier_->deliver(*exchange, rooms_, team);
        } else if (const auto* compute = std::get_if<Compute>(&action)) {
            team.attempt([&] { enqueue(*compute, queue, call); });
        } else if (const auto* prepare = std::get_if<Prepare>(&action)) {
            team.attempt([&] { enqueue(*prepare, queue, call); });
        } else {
            team.attempt([&] { queue.wait(); });
        }
    }
}

} // namespace gpuconv::distributed
