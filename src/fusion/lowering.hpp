#pragma once

#include "fft/twiddles.hpp"
#include "fusion/pass.hpp"
#include "ir/kernel.hpp"

#include <memory>

namespace gpuconv::fusion {

/// A pass as a kernel.
struct Launch {
    std::shared_ptr<const ir::Kernel> kernel;
    std::int64_t groups = 0;
    std::vector<Slot> arguments;
};

/// Adds the rows that the kernel reads to `twiddles`.
Launch lower(const Pass& pass, std::string name, fft::TwiddleTable& twiddles);

} // namespace gpuconv::fusion
