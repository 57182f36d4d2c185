#include "signal/tool.hpp"

#include "execution/length_classes.hpp"
#include "execution/piece_shape.hpp"
#include "fft/factoring.hpp"
#include "support/fail.hpp"

namespace gpuconv::signal {

void Engine::add(const Recipe& recipe) {
    const SharedPlan& part = parts.emplace_back(device, recipe, recipe.whole(), SharedPlan::Arrays::OnDevice);
    if (part.plan()->piece) {
        fail(ErrorCode::LimitExceeded,
             "the signals and their transforms do not fit on {}, which has {} bytes", device.info().id,
             device.info().limits.memoryBytes);
    }
}

std::int64_t Engine::heldBytes() const {
    std::int64_t bytes = 0;
    for (const SharedPlan& part : parts) {
        bytes += part.heldBytes();
    }
    return bytes;
}

std::array<std::int64_t, 3> Engine::roomBytes() const {
    return {spectrumBytes, std::ranges::max_element(parts, {}, &SharedPlan::workspaceBytes)->workspaceBytes(),
            betweenBytes};
}

std::int64_t Engine::scratchBytes() const {
    const auto [spectrum, workspace, between] = roomBytes();
    return spectrum + workspace + between;
}

std::int64_t Tables::heldBytes() const {
    std::int64_t bytes = 0;
    for (const View& view : views) {
        bytes += sizeInBytes(view);
    }
    return bytes;
}

void Call::run(std::size_t part, ApplyOptions given, std::span<const ConstView> from,
               std::span<const ConstView> to, std::span<const ConstView> taps) const {
    if (stream) {
        given.stream(*stream);
    }
    const SharedPlan& plan = engine.parts[part];
    plan.run(taps, from, to, given, CallShape(plan.spec(), engine.device, given), scratch, rooms);
}

Tool::Cut Tool::cut(std::int64_t outer, std::int64_t inner, Interval /*someSteps*/) const {
    return {forSignals(lines.inBatch(outer, inner), std::nullopt),
            {0, input.shape[2] - 1},
            {0, output.shape[2] - 1}};
}

std::int64_t arrayBytesOf(const Tool& tool) {
    return static_cast<std::int64_t>(tool.inputs) * tool.input.bytes() + tool.output.bytes();
}

bool fitsOn(const Device& device, const Tool& tool, std::int64_t more) {
    return arrayBytesOf(tool) + more <= usableBytes(device.info().limits) &&
           std::max(tool.input.bytes(), tool.output.bytes()) <= stateOf(device).target.arrayBytes();
}

std::int64_t transformClassOf(const Lines& lines, std::int64_t length) {
    // Fewer samples than this take well under a millisecond, even at twice their length.
    constexpr std::int64_t leastLarge = 1 << 22;
    return classOf(length, lines.outer * lines.inner >= leastLarge / length ? 4 : 1);
}

bool deservesOwnPlan(std::int64_t length) {
    constexpr int largestFastPrime = 13;
    constexpr std::int64_t leastShared = 64;
    return length < leastShared || fft::isSmooth(length, largestFastPrime);
}

} // namespace gpuconv::signal
