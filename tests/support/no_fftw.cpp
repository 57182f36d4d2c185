#include "support/fftw.hpp"
#include "trials/plain_transform.hpp"

namespace gpuconv::test {

void transformWithFftw(trials::ExactArray& array, const std::vector<bool>& axes, int sign) {
    trials::plainTransform(array, axes, sign);
}

} // namespace gpuconv::test
