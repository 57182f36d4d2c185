#include "distributed/rank_executor.hpp"

#include "distributed/scheme.hpp"
#include "support/fail.hpp"
#include "support/footprint.hpp"

namespace gpuconv::distributed {

RankExecutor::RankExecutor(const Device& device, Network& network, const Decomposition& decomposition,
                           const Settings& settings, Transfer transfer)
    : device_(device), program_(rankProgramOf(decomposition)),
      planes_(decomposition.problem().filter.planes()) {
    compile(settings);
    allocate(decomposition.spec);
    uploadTwiddles(decomposition.problem().type);
    transport_ = std::make_unique<Transport>(backendOf(device), network, transfer, program_);
}

void RankExecutor::compile(const Settings& settings) {
    Scheduler scheduler(device_, settings.effort, settings.tuning);
    for (std::size_t j = 0; j < program_.jobs.size(); ++j) {
        jobs_.push_back(compileJob(device_, [&](const Target& target) {
            JobPlan plan = makePlan(program_.jobs[j], target, nullptr, &scheduler);
            if (std::ranges::count(program_.spectra, j) == 0) {
                plan.prepare.reset(); // It multiplies by the spectrum of another job.
            }
            return plan;
        }));
    }
}

void RankExecutor::allocate(const CheckedSpec& spec) {
    Footprint used;
    std::int64_t workspaceBytes = 0;
    for (const CompiledJob& job : jobs_) {
        workspaceBytes = std::max(
            {workspaceBytes, job.apply.workspaceBytes(), job.prepare ? job.prepare->workspaceBytes() : 0});
        used.add(job.plan->pipeline.chirpBytes);
    }
    std::vector<std::int64_t> sizes(program_.roomBytes.begin(), program_.roomBytes.end());
    for (const std::size_t job : program_.spectra) {
        sizes.push_back(jobs_[job].plan->pipeline.filterBytes());
    }
    used.add(workspaceBytes);
    for (const std::int64_t bytes : sizes) {
        used.add(bytes);
    }
    deviceBytes_ = used.total;

    // The caller has allocated the input and the output already, so they count towards the device's memory,
    // but not against its limit on one buffer.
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

    // A single job gets a workspace of its own, which saves a relay the launch that clears its counters.
    if (jobs_.size() == 1 && jobs_.front().apply.workspaceBytes() == workspaceBytes) {
        jobs_.front().apply.allocateWorkspace();
    } else if (workspaceBytes > 0) {
        workspace_ = gpuconv::allocate(device_, workspaceBytes);
    }
}

void RankExecutor::uploadTwiddles(Type type) {
    const backend::Binding table = rooms_[static_cast<std::size_t>(Room::Twiddles)];
    if (table.memory != nullptr) {
        const std::vector<std::complex<float>> narrow(program_.twiddles.begin(), program_.twiddles.end());
        backendOf(device_).queue().upload(isDouble(type) ? std::as_bytes(std::span(program_.twiddles))
                                                         : std::as_bytes(std::span(narrow)),
                                          table);
    }
}

std::string RankExecutor::describeJobs() const {
    std::string text;
    for (std::size_t j = 0; j < jobs_.size(); ++j) {
        text += fmt::format("\nlocal plan {}\n{}", j + 1, jobs_[j].plan->describe());
    }
    return text;
}

void RankExecutor::enqueue(const Compute& compute, backend::Queue& queue, runtime::Operands operands) const {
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

void RankExecutor::enqueue(const Prepare& prepare, backend::Queue& queue, const runtime::Operands& call) {
    CompiledJob& job = jobs_[program_.spectra[prepare.spectrum]];
    const std::span<const backend::Binding> taps =
        prepare.taps
            ? std::span<const backend::Binding>(rooms_).subspan(static_cast<std::size_t>(*prepare.taps), 1)
            : call.inputs;
    const runtime::Operands operands{
        .inputs = taps, .spectrum = spectra_[prepare.spectrum], .workspace = workspace_};
    runtime::CompiledProgram& prepareProgram =
        job.prepare.value(); // NOLINT(bugprone-unchecked-optional-access)
    if (workspace_) {
        prepareProgram.run(queue, operands);
    } else {
        prepareProgram.runBorrowing(&job.apply, queue, operands);
    }
}

void RankExecutor::perform(const Script& script, backend::Queue& queue, const runtime::Operands& call,
                           ErrorConsensus& consensus) {
    for (const auto& action : script) {
        if (const auto* exchange = std::get_if<Exchange>(&action)) {
            transport_->deliver(*exchange, rooms_, consensus);
        } else if (const auto* compute = std::get_if<Compute>(&action)) {
            consensus.attempt([&] { enqueue(*compute, queue, call); });
        } else if (const auto* prepare = std::get_if<Prepare>(&action)) {
            consensus.attempt([&] { enqueue(*prepare, queue, call); });
        } else {
            consensus.attempt([&] { queue.wait(); });
        }
    }
}

} // namespace gpuconv::distributed
