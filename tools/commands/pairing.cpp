#include "commands/pairing.hpp"

#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::cli {
namespace {

/// A plain array does not say which axis is which. Beside a sound or an image it is read the same way: one
/// axis more than the other has for time or space is its channels.
ArrayInfo readLike(ArrayInfo array, const ArrayInfo& other) {
    if (array.medium != other.medium && array.signalRank() == other.signalRank() + 1 && !array.hasChannels) {
        array.hasChannels = true;
    }
    return array;
}

/// The last `count` axes of the input's time or space, counted from the end so that the kernel may have more.
std::vector<int> lastSignalAxes(int count) {
    std::vector<int> axes(count);
    std::iota(axes.begin(), axes.end(), -count);
    return axes;
}

/// Lays the kernel's axes along `axes`, which count back from the end of time or space, in increasing order.
Pairing layAlong(const ArrayInfo& input, const ArrayInfo& kernel, std::vector<int> axes) {
    Pairing pairing{.input = input.shape,
                    .kernel = Shape(-axes.front(), 1),
                    .hasChannels = input.hasChannels || kernel.hasChannels};
    for (std::size_t i = 0; i < axes.size(); ++i) {
        pairing.kernel.end()[axes[i]] = kernel.shape[i];
    }

    if (pairing.hasChannels) {
        if (input.channels() != kernel.channels() && input.channels() != 1 && kernel.channels() != 1) {
            refuse(
                "the input ({}) has {} channels and the kernel ({}) has {}; they must have the same number, "
                "or either may have one",
                formatShape(input.shape), input.channels(), formatShape(kernel.shape), kernel.channels());
        }
        if (!input.hasChannels) {
            pairing.input.push_back(1);
        }
        pairing.kernel.push_back(kernel.channels());
        std::ranges::for_each(axes, [](int& axis) { --axis; });
    }
    pairing.axes = std::move(axes);
    return pairing;
}

Pairing pairByMeaning(ArrayInfo input, ArrayInfo kernel) {
    if (input.medium != Medium::Numbers) {
        kernel = readLike(kernel, input);
        if (kernel.medium != input.medium && kernel.signalRank() > input.signalRank()) {
            refuse(
                "the kernel ({}) has too many axes for the input ({}); name the convolved ones with --axes",
                formatShape(kernel.shape), formatShape(input.shape));
        }
    } else if (kernel.hasChannels) {
        input.hasChannels = input.signalRank() > kernel.signalRank();
    }
    return layAlong(input, kernel, lastSignalAxes(kernel.signalRank()));
}

Pairing pairByAxes(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes) {
    const auto rank = static_cast<int>(input.shape.size());
    std::vector<int> fromStart = axes;
    std::ranges::for_each(fromStart, [&](int& axis) { axis += axis < 0 ? rank : 0; });
    std::ranges::sort(fromStart);

    // An array's own last axis is its channels if the kernel needs some and that axis is not convolved.
    ArrayInfo signal = input;
    if (input.medium == Medium::Numbers) {
        signal.hasChannels = kernel.hasChannels && fromStart.back() < rank - 1;
    }

    const bool areSignalAxes = fromStart.front() >= 0 && fromStart.back() < signal.signalRank() &&
                               std::ranges::adjacent_find(fromStart) == fromStart.end();
    if (!areSignalAxes || kernel.signalRank() != std::ssize(axes)) {
        return {input.shape, kernel.shape, axes, input.hasChannels};
    }
    std::ranges::for_each(fromStart, [&](int& axis) { axis -= signal.signalRank(); });
    return layAlong(signal, kernel, fromStart);
}

} // namespace

Pairing pair(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes) {
    if (input.medium == Medium::Numbers && kernel.medium == Medium::Numbers) {
        return {input.shape, kernel.shape, axes};
    }
    return axes.empty() ? pairByMeaning(input, kernel) : pairByAxes(input, kernel, axes);
}

} // namespace gpuconv::cli
