#pragma once

#include <gpuconv/gpuconv.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace gpuconv::bench {

/// One problem with a small kernel. Its arrays are dense, and its output has the shape of its input.
struct SmallRow {
    int id;
    std::string name;
    Type type;
    Shape input;
    Shape kernel; ///< With the rank of the input.
    std::vector<int> axes;
    double target; ///< The milliseconds to aim for on an H200. No target is less than 1.15 times the floor.
    Boundary boundary = Boundary::Zero;
    bool isSeparable = false;
    Mode mode = Mode::Same;

    /// Integers are convolved with taps of float.
    Type kernelType() const { return type == Type::UInt8 ? Type::Float32 : type; }

    ConvolutionSpec spec() const;

    /// Smaller by about this factor, along its longest axes.
    SmallRow shrunk(std::int64_t factor) const;
};

/// In order of id.
const std::vector<SmallRow>& smallRows();

} // namespace gpuconv::bench
