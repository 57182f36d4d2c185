#pragma once

#include "operations/tracer.hpp"

namespace gpuconv {

/// For a job whose input's function has totals, once its workspace is laid out.
fusion::TotalsApart totalsApartOf(const fusion::Job& job, const ArrayLayout& input, const Shape& shape);

} // namespace gpuconv
