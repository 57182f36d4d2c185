#pragma once

#include "commands/alpha.hpp"
#include "commands/job.hpp"
#include "files/tiling.hpp"

#include <exception>
#include <optional>

namespace gpuconv::cli {

/// Finite operands have given a result that is not finite.
class Overflow : public std::exception {};

/// The convolution of each block of a job's input, planned for one device and precision.
class BlockPlan {
public:
    /// `alpha` must outlive this object.
    BlockPlan(const Device& device, const Job& job, const std::optional<AlphaPlane>& alpha,
              const Tiling& tiling, Precision precision);

    /// The passes of the colours, then those of alpha if it needs any.
    void describe() const;

    /// Throws `Overflow` if the precision is too narrow.
    Values apply(Values block) const;

private:
    /// The convolution of all channels but alpha, or of alpha.
    struct Part {
        Part(const Device& device, const Job& job, const Tiling& tiling, Precision precision);

        Values apply(const Values& block) const;

        ArrayInfo input;
        ArrayInfo result;
        bool hasFiniteTaps;
        ConvolutionSpec spec;
        Convolution convolution;
    };

    const std::optional<AlphaPlane>& alpha_;
    Part colours_;
    std::optional<Part> opacities_;
};

} // namespace gpuconv::cli
