#include "tuning/rehearsal.hpp"

#include "fusion/codegen/lowering.hpp"
#include "support/fail.hpp"

#include <chrono>
#include <cmath>
#include <random>

namespace gpuconv::tuning {
namespace {

using fusion::Axis;
using fusion::Slot;
using Needs = Rehearsal::Needs;

/// A sample lasts at least this long, so that waiting for the device is a small part of it.
constexpr double sampleSeconds = 1e-3;
constexpr int samples = 3;

constexpr std::chrono::milliseconds longestIdle{100};
constexpr double wakingSeconds = 0.03;

/// A first sample this many times slower than the best is not repeated.
constexpr double hopeless = 1.5;

Needs needsOf(const fusion::Program& program) {
    Needs needs;
    for (const fusion::Launch& launch : program.launches) {
        auto argument = launch.arguments.begin();
        for (const ir::Buffer& buffer : launch.kernel->buffers) {
            if (!buffer.isShared()) {
                const auto [slot, part, byteOffset] = *argument++;
                needs[{slot, part}] = std::max(needs[{slot, part}], byteOffset + buffer.spanBytes);
            }
        }
    }
    needs.erase({Slot::Twiddles, 0});
    return needs;
}

std::int64_t totalOf(const Needs& needs) {
    std::int64_t bytes = 0;
    for (const auto& need : needs) {
        bytes += need.second;
    }
    return bytes;
}

/// Halves the outermost batch that there is. Sums and channels shape the plan, so they stay.
bool halveBatch(fusion::Problem& problem) {
    const auto axis = std::ranges::find_if(problem.axes, [](const Axis& each) {
        return each.kind == Axis::Kind::Batch && each.channel == fusion::Channel::None && each.extent > 1;
    });
    if (axis == problem.axes.end()) {
        return false;
    }
    axis->extent /= 2;
    axis->perItem = std::min<std::int64_t>(axis->perItem, 1);
    for (fusion::Line* line : {&axis->input, &axis->kernel, &axis->output}) {
        *line = fusion::Line::plain(std::min(line->count, axis->extent), line->stride);
    }
    return true;
}

/// Zeros would run faster than real data. These bytes make ordinary numbers in every floating-point type.
void fill(backend::Queue& queue, const backend::Memory& memory, std::int64_t bytes) {
    std::vector<std::byte> block(std::min<std::int64_t>(bytes, 4 << 20));
    std::minstd_rand random; // NOLINT(bugprone-random-generator-seed)
    std::ranges::generate(block, [&] { return static_cast<std::byte>(0x3C | (random() & 0x83)); });
    for (std::int64_t done = 0; done < bytes; done += std::ssize(block)) {
        queue.upload(std::span(block).first(std::min(std::ssize(block), bytes - done)), {&memory, done});
    }
}

} // namespace

Rehearsal::Rehearsal(std::shared_ptr<runtime::OpenDevice> device, fusion::Problem problem,
                     const Target& target, const fusion::Schedule& typical, std::int64_t mostBytes)
    : device_(std::move(device)), problem_(std::move(problem)), target_(target), mostBytes_(mostBytes),
      queue_(device_->backend->createQueue()) {
    for (Needs needs; !fits(needs = needsOf(programOf(typical)));) {
        if (!halveBatch(problem_)) {
            fail(ErrorCode::LimitExceeded,
                 "measuring needs {} bytes of device memory for one item of the batch, but may take only {}",
                 totalOf(needs), mostBytes);
        }
    }
}

fusion::Program Rehearsal::programOf(const fusion::Schedule& schedule) const {
    return fusion::lower(fusion::Plan(problem_, schedule, target_).passes, "apply");
}

bool Rehearsal::fits(const Needs& needs) const {
    return totalOf(needs) <= mostBytes_ &&
           std::ranges::all_of(needs, [&](const auto& need) { return need.second <= target_.arrayBytes(); });
}

std::unique_ptr<Rehearsal::Candidate> Rehearsal::compile(const fusion::Schedule& schedule) const {
    try {
        const fusion::Program program = programOf(schedule);
        const Needs needs = needsOf(program);
        return fits(needs) ? std::make_unique<Candidate>(Candidate{{device_, program, target_}, needs})
                           : nullptr;
    } catch (const Error& error) {
        if (error.code() == ErrorCode::LimitExceeded || error.code() == ErrorCode::Unsupported) {
            return nullptr;
        }
        throw;
    }
}

/// What is larger than needed stays, while the limit allows.
void Rehearsal::provide(const Needs& needs) {
    Needs kept = needs;
    for (const auto& [place, held] : held_) {
        kept[place] = std::max(kept[place], held.bytes);
    }
    const Needs& wanted = fits(kept) ? kept : needs;
    std::erase_if(held_, [&](const auto& entry) {
        return !wanted.contains(entry.first) || wanted.at(entry.first) != entry.second.bytes;
    });
    for (const auto& [place, bytes] : wanted) {
        if (!held_.contains(place)) {
            held_[place] = {device_->backend->allocate(bytes), bytes};
            if (place.first != Slot::Workspace) {
                fill(*queue_, *held_[place].memory, bytes);
            }
        }
    }
}

double Rehearsal::seconds(const Candidate& candidate, double toBeat,
                          const std::function<void()>& betweenRuns) {
    provide(candidate.needs);
    std::array<std::array<backend::Binding, backend::maxBindings>, fusion::slotCount> bindings{};
    runtime::Bindings bound{.areCountersClear = false};
    for (const auto& [place, held] : held_) {
        auto& parts = bindings[static_cast<int>(place.first)];
        parts.at(place.second) = {held.memory.get()};
        bound[place.first] = parts;
    }

    const std::array<std::int64_t, fusion::mostNumbers> numbers{itemsOf(problem_)};
    const auto timed = [&](int runs) {
        betweenRuns();
        const auto start = std::chrono::steady_clock::now();
        for (int run = 0; run < runs; ++run) {
            candidate.executable.enqueue(*queue_, bound, numbers);
            bound.areCountersClear = true;
        }
        queue_->wait();
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
    };

    // Some drivers compile at the first launch, and some lower the clocks of a device that has been idle.
    timed(1);
    if (std::chrono::steady_clock::now() - lastRun_ > longestIdle) {
        for (double awake = 0; awake < wakingSeconds;) {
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
