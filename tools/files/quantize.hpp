#pragma once

#include "files/array.hpp"

#include <cstdint>
#include <limits>

namespace gpuconv::cli {

/// How the values of an array lie to the range of a file's encoding.
struct Clipping {
    std::int64_t count = 0; ///< Values outside `allowed`, NaN included.
    bool hasNaN = false;
    Range allowed;

    /// Of all values but those of alpha.
    Range found{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
};

/// Turns the values of an array into those that a file stores, a piece of whole pixels or frames at a time.
class Quantizer {
public:
    /// `stored` is how the file holds `source`. Both must outlive this object.
    Quantizer(const ArrayInfo& source, const ArrayInfo& stored);

    /// Scales all later values so that the finite ones of `pieces` fill the file's range, or reach 1 if it
    /// holds floats. Zero stays zero, unless there are negative values and the file is unsigned. Alpha is not
    /// scaled.
    void normalize(const Pieces& pieces);

    /// Rounds and clips the values to an integer encoding, where NaN becomes 0. Floats stay as they are, but
    /// count as clipped if they are too large for the encoding.
    void apply(Values& values);

    /// Of all that `apply` has seen.
    const Clipping& clipping() const { return clipping_; }

private:
    /// Maps the colours by `gain_` and `offset_`, and gives alpha the file's scale and form.
    void rescale(Values& values) const;

    void roundToIntegers(Values& values);

    const ArrayInfo& source_;
    const ArrayInfo& stored_;
    double gain_ = 1;
    double offset_ = 0;
    Clipping clipping_;
};

} // namespace gpuconv::cli
