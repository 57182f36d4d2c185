#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <vector>

namespace gpuconv::cost_fit {

/// A problem inside one of the benchmark's whole jobs. The table has none of its kind.
struct JobRow {
    int id = 0;
    ConvolutionSpec given;

    const ConvolutionSpec& spec() const { return given; }
};

/// Their ids start at 101.
std::vector<JobRow> jobRows();

} // namespace gpuconv::cost_fit
