#pragma once

#include "trials/oracle.hpp"

namespace gpuconv::trials {

/// Whether a length has no larger prime factor. So it is with 0, which stands for a batch axis.
bool isSmooth(std::int64_t length, int largestPrime);

/// Whether these lengths surely need no chirp. With few registers, only powers of two are sure.
bool hasButterflies(const Shape& lengths, Type type, const std::string& limits);

/// As `ifftn`; or as `irfftn` of bins that are padded with zeros along the halved axis.
ExactArray inverseTransform(ExactArray bins, const std::vector<bool>& axes,
                            std::optional<std::size_t> halvedAxis, Transform transform);

/// The spectra of a problem with a fixed grid, by their definition.
class Grid {
public:
    /// `prepareInput` tells which operand the spectra are of.
    Grid(const Trial& trial, Transform transform);

    /// The prepared operand on the grid, with lag or position 0 at index 0.
    Shape shape() const;

    Shape spectrumShape() const;

    Expected expectedSpectrum(const ExactArray& prepared, const SpectrumCheck& check) const;

    /// Makes random values of `shape()` into a spectrum. It has no symmetry but those that the spec promises.
    ExactArray spectrumFrom(const ExactArray& noise, const SpectrumCheck& check) const;

    /// The result once the prepared operand is set from `spectrum`.
    Expected expectedResult(const ExactArray& applied, const ExactArray& spectrum,
                            const SpectrumCheck& check) const;

    /// The adjoint's result once the kernel is set from `spectrum`.
    Expected expectedAdjoint(const ExactArray& output, const ExactArray& spectrum,
                             const SpectrumCheck& check) const;

    // The steps of a plan with an operation on its spectrum.

    /// The two factors, in natural order. The second is a whole matrix.
    ExactArray inputFactor(const ExactArray& input) const;
    ExactArray kernelFactor(const ExactArray& kernel) const;

    /// The result on the whole grid, and the part of that which is kept.
    ExactArray transformedBack(const ExactArray& spectrum) const;
    ExactArray window(const ExactArray& onGrid) const;

private:
    Shape binsOf(Shape bins) const;

    ExactArray inputOnGrid(const ExactArray& input) const;
    ExactArray kernelOnGrid(const ExactArray& kernel) const;

    /// For each bin of a spectrum as it is passed, the bin of the whole transform.
    std::vector<Index> binMaps(const Shape& shape, const SpectrumCheck& check) const;

    ExactArray forward(ExactArray values, const SpectrumCheck& check) const;
    ExactArray inverse(const ExactArray& spectrum, const SpectrumCheck& check) const;

    Problem problem_;
    Problem periodic_; ///< The same problem, with the input and the prepared operand on the grid.
    bool ofInput_;
    bool realKernel_;
    Transform transform_;
    std::optional<std::size_t> halvedAxis_;
};

} // namespace gpuconv::trials
