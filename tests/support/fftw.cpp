#include "support/fftw.hpp"

#include <fftw3.h>

#include <mutex>

namespace gpuconv::test {

void transformWithFftw(trials::ExactArray& array, const std::vector<bool>& axes, int sign) {
    std::vector<fftwl_iodim64> along;
    std::vector<fftwl_iodim64> across;
    std::int64_t stride = std::ssize(array.values);
    for (std::size_t a = 0; a < array.shape.size(); ++a) {
        stride /= array.shape[a];
        (axes[a] ? along : across).push_back({array.shape[a], stride, stride});
    }

    static std::mutex planner; // Only FFTW's execution is thread-safe.
    std::unique_lock lock(planner);
    auto* data = reinterpret_cast<fftwl_complex*>(array.values.data());
    auto* plan =
        fftwl_plan_guru64_dft(static_cast<int>(along.size()), along.data(), static_cast<int>(across.size()),
                              across.data(), data, data, sign, FFTW_ESTIMATE);
    lock.unlock();
    fftwl_execute(plan);
    lock.lock();
    fftwl_destroy_plan(plan);
}

} // namespace gpuconv::test
