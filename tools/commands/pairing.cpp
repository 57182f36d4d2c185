#include "commands/pairing.hpp"

#include "commands/matrix_layout.hpp"
#include "support/refuse.hpp"
#include "support/shapes.hpp"

#include <algorithm>
#include <functional>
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

/// The user's axes as `layAlong` takes them, if they are different axes of the input's time or space.
std::optional<std::vector<int>> signalAxes(const ArrayInfo& input, std::vector<int> axes) {
    for (int& axis : axes) {
        axis += (axis < 0 ? static_cast<int>(input.shape.size()) : 0) - input.signalRank();
    }
    std::ranges::sort(axes);
    if (axes.front() < -input.signalRank() || axes.back() >= 0 ||
        std::ranges::adjacent_find(axes) != axes.end()) {
        return std::nullopt;
    }
    return axes;
}

Pairing pairByAxes(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes) {
    // An array's own last axis is its channels if the kernel needs some and that axis is not convolved.
    ArrayInfo signal = input;
    if (input.medium == Medium::Numbers) {
        const auto isLast = [&](int axis) { return axis == -1 || axis == std::ssize(input.shape) - 1; };
        signal.hasChannels = kernel.hasChannels && std::ranges::none_of(axes, isLast);
    }

    const std::optional<std::vector<int>> along = signalAxes(signal, axes);
    if (!along || kernel.signalRank() != std::ssize(axes)) {
        return {input.shape, kernel.shape, axes, input.hasChannels};
    }
    return layAlong(signal, kernel, *along);
}

Pairing pairWithMatrix(ArrayInfo input, const ArrayInfo& kernel, const std::vector<int>& axes, Matrix form) {
    if (input.medium == Medium::Numbers) {
        input.hasChannels = input.signalRank() > kernel.signalRank();
    }
    const MatrixLayout matrix = matrixLayout(input, kernel, form);

    // A matrix of plain numbers has one tap on whichever axes are convolved.
    const ArrayInfo taps{.shape = matrix.taps.empty() ? Shape(std::max<std::size_t>(axes.size(), 1), 1)
                                                      : matrix.taps};
    const std::optional<std::vector<int>> along =
        axes.empty() ? lastSignalAxes(taps.signalRank()) : signalAxes(input, axes);
    if (!along || std::ssize(*along) != taps.signalRank()) {
        refuse("--axes must name {} of the input's ({}) axes of time or space, one for each axis of the "
               "matrix's taps ({})",
               taps.signalRank(), formatShape(input.shape), formatShape(taps.shape));
    }

    if (!input.hasChannels) {
        input.shape.push_back(1);
        input.hasChannels = true;
    }
    Pairing pairing = layAlong(input, taps, *along);

    // The entries take the place of the kernel's one channel.
    pairing.kernel.pop_back();
    Strides strides(pairing.kernel.size());
    std::exclusive_scan(pairing.kernel.rbegin(), pairing.kernel.rend(), strides.rbegin(), matrix.tapStride,
                        std::multiplies());
    pairing.kernel.insert(pairing.kernel.end(), matrix.entries.begin(), matrix.entries.end());
    strides.insert(strides.end(), matrix.entryStrides.begin(), matrix.entryStrides.end());
    pairing.matrixStrides = std::move(strides);
    return pairing;
}

} // namespace

Pairing pair(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes,
             std::optional<Matrix> matrix) {
    if (input.medium == Medium::Numbers && kernel.medium == Medium::Numbers) {
        return {input.shape, kernel.shape, axes};
    }
    if (matrix) {
        return pairWithMatrix(input, kernel, axes, *matrix);
    }
    return axes.empty() ? pairByMeaning(input, kernel) : pairByAxes(input, kernel, axes);
}

} // namespace gpuconv::cli
