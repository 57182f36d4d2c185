#include "commands/matrix_layout.hpp"

#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::cli {
namespace {

std::int64_t triangleOf(std::int64_t channels) {
    return channels * (channels + 1) / 2;
}

/// "the input (480 x 640 x 3) has 3 channels"
std::string channelsOf(const ArrayInfo& input) {
    return fmt::format("the input ({}) has {} channel{}", formatShape(input.shape), input.channels(),
                       input.hasChannels ? "s" : "");
}

MatrixLayout entriesFirst(const ArrayInfo& input, const Shape& kernel, Matrix form) {
    const bool isFull = form == Matrix::Full;
    const std::int64_t entryRank = isFull ? 2 : 1;
    const std::int64_t count = isFull ? input.channels() : triangleOf(input.channels());

    const std::int64_t tapRank = std::ssize(kernel) - entryRank;
    if (tapRank < 0 || tapRank > input.signalRank() || kernel[entryRank - 1] != count) {
        constexpr std::array tapNames{"K", "h x w", "d x h x w"};
        refuse("{}, so a {} {} x {} is expected; the kernel is {}", channelsOf(input),
               isFull ? "full matrix of O x" : "symmetric matrix of", count,
               tapNames.at(std::clamp(input.signalRank(), 1, 3) - 1), formatShape(kernel));
    }

    const Shape taps(kernel.begin() + entryRank, kernel.end());
    if (isFull) {
        return {{kernel[0], count}, {count * productOf(taps), productOf(taps)}, taps};
    }
    return {{count}, {productOf(taps)}, taps};
}

/// Channel c O + o leads from input c to output o, as in a true-stereo response: LL, LR, RL, RR.
MatrixLayout entriesAsChannels(const ArrayInfo& input, const ArrayInfo& kernel, Matrix form) {
    const Shape taps(kernel.shape.begin(), kernel.shape.begin() + kernel.signalRank());
    if (kernel.signalRank() > input.signalRank()) {
        refuse("the kernel ({}) has {} axes of time or space, and the input ({}) only {}",
               formatShape(kernel.shape), kernel.signalRank(), formatShape(input.shape), input.signalRank());
    }

    const std::int64_t inputs = input.channels();
    const std::int64_t entries = kernel.channels();
    if (form == Matrix::Full ? entries % inputs != 0 : entries != triangleOf(inputs)) {
        refuse("{}, so a {} is expected; the kernel ({}) has {}", channelsOf(input),
               form == Matrix::Full ? fmt::format("full matrix of {} channels for each output", inputs)
                                    : fmt::format("symmetric matrix of {} channels", triangleOf(inputs)),
               formatShape(kernel.shape), entries);
    }

    if (form == Matrix::Full) {
        return {{entries / inputs, inputs}, {1, entries / inputs}, taps, entries};
    }
    return {{entries}, {1}, taps, entries};
}

} // namespace

MatrixLayout matrixLayout(const ArrayInfo& input, const ArrayInfo& kernel, Matrix form) {
    return kernel.medium == Medium::Numbers ? entriesFirst(input, kernel.shape, form)
                                            : entriesAsChannels(input, kernel, form);
}

} // namespace gpuconv::cli
