#pragma once

#include "trials/oracle.hpp"

namespace gpuconv::trials {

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

private:
    ExactArray inputOnGrid(const ExactArray& input) const;
    ExactArray kernelOnGrid(const ExactArray& kernel) const;

    /// For each bin of a spectrum as it is passed, the bin of the whole transform.
    std::vector<Index> binMaps(const SpectrumCheck& check) const;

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
