#pragma once

#include "files/encoding.hpp"
#include "files/image/traits.hpp"
#include "files/sound/speakers.hpp"
#include "files/values.hpp"

#include <gpuconv/types.hpp>

#include <functional>
#include <optional>

namespace gpuconv::cli {

/// What the axes of an array mean.
enum class Medium {
    Numbers, ///< Nothing is known.
    Sound,   ///< Frames, then channels. Full scale is 1.
    Image,   ///< Pages, rows, columns, then colours. Values are at the scale of the encoding.
};

/// All about an array but its values. A single page or channel has no axis.
struct ArrayInfo {
    Shape shape;
    Medium medium = Medium::Numbers;
    bool hasChannels = false; ///< The last axis counts channels or colours.
    bool isComplex = false;
    Encoding encoding;  ///< Of the file that the array comes from or goes to.
    int sampleRate = 0; ///< In hertz; 0 if there is none.

    /// It is rows by columns of text, where a single row or column may stand for a list.
    bool isTable = false;

    ImageTraits image = {};
    Speakers speakers = {};

    /// The number of axes that run through time or space.
    int signalRank() const { return static_cast<int>(shape.size()) - (hasChannels ? 1 : 0); }

    std::int64_t channels() const { return hasChannels ? shape.back() : 1; }

    /// The numbers in an element.
    int parts() const { return isComplex ? 2 : 1; }
};

/// The contents of a file, dense and row-major.
struct Array {
    ArrayInfo info;
    Values values;

    /// Only for a kernel: `values` has one list of taps for each convolved axis, end to end.
    bool isSeparable = false;
};

/// Each call gives the values of an array's next pixels or frames, all in one precision. After the last it
/// gives none.
using Pieces = std::function<std::optional<Values>()>;

} // namespace gpuconv::cli
