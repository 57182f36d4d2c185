#include "tuning/candidate_timer.hpp"

#include "fusion/codegen/lowering.hpp"
#include "support/fail.hpp"
#include "support/footprint.hpp"

#include <chrono>
#include <cmath>
#include <random>

namespace gpuconv::tuning {
namespace {

using fusion::Axis;
using fusion::BufferRole;
using Needs = CandidateTimer::Needs;

/// A sample lasts at least this long, so that waiting for the device is a small part of it.
constexpr double sampleSeconds = 1e-3;
constexpr int samples = 3;

/// A device that has idled for longer than this may have lowered its clocks.
constexpr std::chrono::milliseconds longestIdle{100};

/// How long such a device is kept busy before it is timed. NVIDIA's Vulkan driver is slow to raise the
/// clocks.
double wakingSeconds(const Target& target) {
    return target.speed.isNvidiaVulkan ? 0.25 : 0.03;
}

/// A candidate gets no further samples once it has proved this many times slower than the best.
constexpr double hopeless = 1.5;

/// The buffers that a run of a program must be given. Twiddles are left out because the program holds them,
/// and counters because they are part of the workspace.
Needs needsOf(const fusion::Program& program) {
    Needs needs;
    for (const fusion::Launch& launch : program.launches) {
        auto argument = launch.arguments.begin();
        for (const ir::Buffer& buffer : launch.kernel->buffers) {
            if (!buffer.isShared()) {
                const auto [role, part, byteOffset] = *argument++;
                needs[{role, part}] = std::max(needs[{role, part}], byteOffset + buffer.spanBytes);
            }
        }
    }
    needs.erase({BufferRole::Twiddles, 0});
    needs.erase({BufferRole::Counters, 0});
    if (program.workspaceBytes > 0) {
        needs[{BufferRole::Workspace, 0}] = program.workspaceBytes;
    }
    return needs;
}

Footprint footprintOf(const Needs& needs) {
    Footprint footprint;
    for (const auto& need : needs) {
        footprint.add(need.second);
    }
    return footprint;
}

/// The temporaries of a job that one of its problems uses, each as large as that problem needs. They let the
/// problem be timed without the rest of the job.
fusion::Temporaries temporariesOf(const fusion::Problem& problem) {
    fusion::Temporaries temporaries;
    const auto need = [&](std::size_t temporary, std::int64_t bytes) {
        temporaries.sizes.resize(std::max(temporaries.sizes.size(), temporary + 1));
        temporaries.sizes[temporary].bytes = std::max(temporaries.sizes[temporary].bytes, bytes);
    };
    for (const fusion::Array array : {fusion::inputArray, fusion::outputArray}) {
        if (const fusion::Operand& operand = problem.*array.operand; operand.temporary) {
            std::int64_t span = 1;
            for (const Axis& axis : problem.axes) {
                span += ((axis.*array.line).count - 1) * std::abs((axis.*array.line).stride);
            }
            need(*operand.temporary, span * sizeOf(operand.type));
        }
    }
    for (const fusion::Function* function : problem.functions()) {
        function->forEachMemory([&](const fusion::Memory& memory) {
            if (memory.argument.role == BufferRole::Workspace) {
                need(memory.argument.part, memory.spanBytes);
            }
        });
    }
    return temporaries;
}

/// Halves the outermost batch axis that has more than one index, or returns false if there is none. Summed
/// axes and channels shape the plan, so they keep their lengths.
bool halveBatch(fusion::Problem& problem) {
    const auto axis = std::ranges::find_if(problem.axes, [](const Axis& each) {
        return each.kind == Axis::Kind::Batch && each.channel == fusion::Channel::None &&
               each.extent.bound > 1;
    });
    if (axis == problem.axes.end()) {
        return false;
    }
    axis->extent.bound /= 2;
    axis->extent.perCount = 1;
    for (fusion::Line* line : {&axis->input, &axis->filter, &axis->output}) {
        *line = fusion::Line::plain(std::min(line->count, axis->extent.bound), line->stride);
    }
    return true;
}

std::int64_t bytesOf(const View& memory) {
    return memory.size() * sizeOf(memory.type());
}

/// Fills memory with random data, because zeros would run faster than real data. The bytes are chosen to make
/// ordinary numbers in every floating-point type.
void fill(backend::Queue& queue, const View& memory) {
    const std::int64_t bytes = bytesOf(memory);
    std::vector<std::byte> block(std::min<std::int64_t>(bytes, 4 << 20));
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
    std::ranges::generate(block, [&] { return static_cast<std::byte>(0x3C | (random() & 0x83)); });
    for (std::int64_t done = 0; done < bytes; done += std::ssize(block)) {
        queue.upload(std::span(block).first(std::min(std::ssize(block), bytes - done)),
                     bindingOf(memory).movedBy(done));
    }
}

} // namespace

CandidateTimer::CandidateTimer(Device device, fusion::CanonicalProblem problem, const Target& target,
                               const fusion::Schedule& typical, std::int64_t mostBytes)
    : device_(std::move(device)), problem_(std::move(problem)), target_(target), mostBytes_(mostBytes),
      queue_(backendOf(device_).createQueue()) {
    static_cast<fusion::Problem&>(problem_) = atBounds(problem_);
    for (Needs needs; !fits(needs = needsOf(programOf(typical)));) {
        if (!halveBatch(problem_)) {
            fail(ErrorCode::LimitExceeded,
                 "measuring needs {} bytes of device memory for one item of the batch, but may take only {}",
                 footprintOf(needs).total, mostBytes);
        }
    }
}

fusion::Program CandidateTimer::programOf(const fusion::Schedule& schedule) const {
    fusion::Temporaries temporaries = temporariesOf(problem_);
    fusion::Plan plan(problem_, schedule, target_, temporaries);
    return fusion::lower(sequenceOf(std::move(plan.passes), temporaries), "apply");
}

bool CandidateTimer::fits(const Needs& needs) const {
    return footprintOf(needs).fitsIn(mostBytes_, target_.arrayBytes());
}

std::unique_ptr<CandidateTimer::Candidate> CandidateTimer::compile(const fusion::Schedule& schedule) const {
    try {
        const fusion::Program program = programOf(schedule);
        const Needs needs = needsOf(program);
        return fits(needs) ? std::make_unique<Candidate>(Candidate{{device_, program}, needs}) : nullptr;
    } catch (const Error& error) {
        if (error.code() == ErrorCode::LimitExceeded || error.code() == ErrorCode::Unsupported) {
            return nullptr;
        }
        throw;
    }
}

/// Makes `held_` cover `needs`. Buffers of earlier candidates that are larger than needed, or not needed at
/// all, are kept if the limit on memory allows.
void CandidateTimer::provide(const Needs& needs) {
    Needs kept = needs;
    for (const auto& [place, held] : held_) {
        kept[place] = std::max(kept[place], bytesOf(held));
    }
    const Needs& wanted = fits(kept) ? kept : needs;
    std::erase_if(held_, [&](const auto& entry) {
        return !wanted.contains(entry.first) || roundUp(wanted.at(entry.first), 4) != bytesOf(entry.second);
    });
    for (const auto& [place, bytes] : wanted) {
        if (!held_.contains(place)) {
            const View& memory = held_.emplace(place, allocate(device_, bytes)).first->second;
            if (place.first != BufferRole::Workspace || !temporariesOf(problem_).sizes.empty()) {
                fill(*queue_, memory);
            }
        }
    }
}

double CandidateTimer::seconds(const Candidate& candidate, double toBeat,
                               const std::function<void()>& betweenRuns) {
    provide(candidate.needs);
    std::array<std::array<backend::Binding, backend::maxBindings>, fusion::bufferRoleCount> bindings{};
    for (const auto& [place, held] : held_) {
        bindings[static_cast<int>(place.first)].at(place.second) = bindingOf(held);
    }
    const auto partsOf = [&](BufferRole role) { return std::span(bindings[static_cast<int>(role)]); };
    const auto workspace = held_.find({BufferRole::Workspace, 0});
    runtime::Operands operands{.inputs = partsOf(BufferRole::Input),
                               .outputs = partsOf(BufferRole::Output),
                               .spectrum = partsOf(BufferRole::Spectrum).front(),
                               .workspace =
                                   workspace == held_.end() ? std::nullopt : std::optional(workspace->second),
                               .arrays = partsOf(BufferRole::Arrays),
                               .numbers = {itemsOf(problem_)}};

    const auto timed = [&](int runs) {
        betweenRuns();
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs; ++run) {
            candidate.program.run(*queue_, operands);
            operands.reusesWorkspace = true;
        }
        queue_->wait();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
    };

    // Some drivers compile at the first launch, and some lower the clocks of a device that has been idle.
    timed(1);
    if (std::chrono::steady_clock::now() - lastRun_ > longestIdle) {
        for (double awake = 0; awake < wakingSeconds(target_);) {
            awake += timed(1);
        }
    }
    double least = timed(1);
    const int runs = static_cast<int>(std::clamp(std::ceil(sampleSeconds / least), 1.0, 100.0));
    for (int sample = 0; sample < samples && (sample == 0 || least < hopeless * toBeat); ++sample) {
        least = std::min(least, timed(runs));
    }
    lastRun_ = std::chrono::steady_clock::now();
    return least;
}

} // namespace gpuconv::tuning
