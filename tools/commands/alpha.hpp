#pragma once

#include "commands/job.hpp"
#include "files/array_reader.hpp"

#include <optional>

/// Pictures with alpha. A pixel counts for as much as it is opaque: the colours are multiplied by alpha
/// before they are convolved, and divided afterwards by the alpha of the result.
namespace gpuconv::cli {

/// The taps of a kernel that is such a picture are its colours times its opacity.
void weighByOwnAlpha(Array& kernel);

/// The alpha of an input, which is convolved apart from its other channels.
class AlphaPlane {
public:
    /// Takes alpha out of `input`, which describes the array of `file`. If the kernel has a channel for
    /// alpha, that comes out too. There is no plane if the input has no alpha, or if the options treat it as
    /// one more channel: a matrix has entries for it, the channels are convolved, or the kernel is complex.
    static std::optional<AlphaPlane> takeFrom(ArrayReader& file, ArrayInfo& input, Array& kernel,
                                              const ProblemOptions& problem);

    /// An opaque picture stays so, and needs no convolution of its alpha.
    bool isOpaque() const { return isOpaque_; }

    /// Dividing by a small alpha magnifies the error of float beyond a step of 16-bit colours.
    bool gainsFromDouble() const;

    /// Takes alpha out of some of the input's pixels, and weighs their colours. Gives opacities from 0 to 1.
    Values separate(Values& pixels) const;

    /// The convolution of the opacities, given that of the other channels. Its taps add up to 1, so a
    /// kernel's gain changes colours and not opacity.
    Job jobBeside(const Job& colours) const;

    /// The result with its alpha put back, given that of the other channels.
    ArrayInfo joined(ArrayInfo colours) const;

    /// Some pixels of the result that `info` describes. `opacities` are theirs, or none for an opaque
    /// picture.
    Values joined(const ArrayInfo& info, const Values& colours, const std::optional<Values>& opacities) const;

private:
    AlphaPlane(ArrayReader& file, ColourModel model, std::int64_t index);

    ColourModel model_;
    Encoding encoding_;
    std::int64_t index_; ///< Of alpha in a pixel.
    std::int64_t otherChannels_;
    bool isOpaque_;
    std::optional<Values> ownTaps_;
};

} // namespace gpuconv::cli
