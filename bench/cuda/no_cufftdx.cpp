#include "cuda/cufftdx.hpp"

namespace gpuconv::bench {

std::vector<CufftdxKernel> cufftdxKernels() {
    return {};
}

} // namespace gpuconv::bench
