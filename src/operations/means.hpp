#pragma once

#include "operations/tracer.hpp"
#include "operations/variable_layout.hpp"

namespace gpuconv {

/// Works out how to compute the totals of `Sample::mean` by problems of their own, for when they cannot be
/// fused into the transform. The job's input function must have totals, and the job must have all its other
/// temporaries already. `input` and `shape` are the input's layout and shape.
fusion::TotalsApart totalsApartOf(const fusion::Job& job, const VariableLayout& input,
                                  const std::vector<fusion::Extent>& extents);

} // namespace gpuconv
