#pragma once

#include "execution/recipe.hpp"
#include "support/footprint.hpp"

namespace gpuconv {

/// Chooses how a problem whose arrays are in host memory is cut into pieces: along batch axes, and into the
/// segments of overlap-save. It starts as one piece, and is halved.
class PieceShape {
public:
    /// `whole` must outlive it.
    explicit PieceShape(const CheckedSpec& whole);

    /// Forbids cuts along one axis of the problem.
    void keepWhole(std::size_t axis) { isCuttable_[axis] = false; }

    /// Halves the piece while its arrays take more than `bytes`, and a cut adds little work.
    void halveDownTo(std::int64_t bytes);

    /// Halves the piece once more, where that wastes least. Returns false if no cut would make it much
    /// smaller.
    bool halve();

    /// The device buffers that one piece's arrays take, and those of the arrays that stay whole.
    Footprint ofPiece() const;
    Footprint ofWholeArrays() const;

    std::int64_t pieces() const;

    /// The value for `Settings::piece`.
    Shape outputs() const;

private:
    /// How many positions the input of a piece with these outputs has along an axis.
    std::int64_t inputsAlong(std::size_t axis, std::int64_t outputs) const;

    /// The fraction of the input along an axis that a cut leaves; 1 if it cannot be cut.
    double keptByHalving(std::size_t axis) const;

    const CheckedSpec& whole_;
    const fusion::Problem& problem_;
    Shape outputs_;
    std::vector<bool> isCuttable_;
};

/// A piece's arrays should take about this many bytes. The threads that copy wait for each other after each
/// piece, so smaller ones are slower; far larger ones leave little to overlap.
std::int64_t amplePieceBytes(const DeviceLimits& limits);

/// The device memory that a plan may count on. A sixteenth, up to 1 GiB, is left for the driver.
std::int64_t usableBytes(const DeviceLimits& limits);

} // namespace gpuconv
