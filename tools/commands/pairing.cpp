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
    if (array.medium != other.medium && array.signalRank() == spaceRankOf(other) + 1 && !array.hasChannels) {
        array.hasChannels = true;
    }
    return array;
}

/// The last `count` axes of the input's time or space, counted from the end so that the kernel may have more.
/// The channels and times of a hyperstack are passed over.
std::vector<int> lastSignalAxes(const ArrayInfo& input, int count) {
    std::vector<int> axes(count);
    std::iota(axes.begin(), axes.end(), -count);
    if (input.image.stack.isHyperstack() && count > 2) {
        if (count > 3) {
            refuse("the kernel has {} axes of space, but the hyperstack ({}) has only depth, rows and "
                   "columns; name "
                   "the convolved axes with --axes",
                   count, formatShape(input.shape));
        }
        axes.front() = static_cast<int>(input.image.stack.depthPlace) - input.signalRank();
    }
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
        if (kernel.medium != input.medium && kernel.signalRank() > spaceRankOf(input)) {
            refuse(
                "the kernel ({}) has too many axes for the input ({}); name the convolved ones with --axes",
                formatShape(kernel.shape), formatShape(input.shape));
        }
    } else if (kernel.hasChannels) {
        input.hasChannels = input.signalRank() > kernel.signalRank();
    }
    return layAlong(input, kernel, lastSignalAxes(input, kernel.signalRank()));
}

/// Each channel or time of the input gets the kernel's of the same number, as with a point spread function
/// for each dye.
Pairing pairHyperstacks(const ArrayInfo& input, const ArrayInfo& kernel) {
    const std::string inputAxes = input.image.stack.axes + "YX";
    const std::string kernelAxes = kernel.image.stack.axes + "YX";
    std::vector<int> axes;
    std::size_t place = 0;
    for (const char axis : kernelAxes) {
        place = inputAxes.find(axis, place);
        if (place == std::string::npos) {
            refuse("the kernel is a hyperstack with the axes {}, which the input ({}) does not have in that "
                   "order; "
                   "name the convolved axes with --axes",
                   kernelAxes, formatShape(input.shape));
        }
        axes.push_back(static_cast<int>(place++) - static_cast<int>(inputAxes.size()));
    }
    Pairing pairing = layAlong(input, kernel, axes);
    pairing.axes = {pairing.axes[kernel.image.stack.depthPlace], pairing.axes.end()[-2], pairing.axes.back()};
    return pairing;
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
        axes.empty() ? lastSignalAxes(input, taps.signalRank()) : signalAxes(input, axes);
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

int spaceRankOf(const ArrayInfo& array) {
    return array.image.stack.isHyperstack() ? 3 : array.signalRank();
}

void readListsAsMeant(ArrayInfo& input, ArrayInfo& kernel, const ProblemOptions& problem) {
    const auto flatten = [](ArrayInfo& table, bool alsoColumn) {
        if (table.isTable && (table.shape[0] == 1 || (alsoColumn && table.shape[1] == 1))) {
            table.shape = {productOf(table.shape)};
        }
    };
    const bool kernelIsList =
        kernel.signalRank() == 1 || (kernel.isTable && std::ranges::min(kernel.shape) == 1);
    if (problem.matrix) {
        if (problem.matrix == Matrix::Symmetric) {
            flatten(kernel, true);
        }
        return;
    }
    if (kernelIsList) {
        flatten(input, true);
    }
    if (problem.axes.size() < 2) {
        flatten(kernel, input.signalRank() == 1 || problem.axes.size() == 1);
    }
}

Pairing pair(const ArrayInfo& input, const ArrayInfo& kernel, const std::vector<int>& axes,
             std::optional<Matrix> matrix) {
    if (input.medium == Medium::Numbers && kernel.medium == Medium::Numbers) {
        return {input.shape, kernel.shape, axes};
    }
    if (matrix && (input.image.stack.axes + kernel.image.stack.axes).find('C') != std::string::npos) {
        refuse(
            "--matrix mixes the colours of a pixel, and not the channels of a hyperstack, which are pages");
    }
    if (!matrix && axes.empty() && kernel.image.stack.isHyperstack()) {
        return pairHyperstacks(input, kernel);
    }
    if (matrix) {
        return pairWithMatrix(input, kernel, axes, *matrix);
    }
    return axes.empty() ? pairByMeaning(input, kernel) : pairByAxes(input, kernel, axes);
}

} // namespace gpuconv::cli
