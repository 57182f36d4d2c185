#include "cuda/fft_plan.hpp"

#include <fmt/format.h>

#include <stdexcept>
#include <vector>

namespace gpuconv::bench {

namespace {

void checkCufft(cufftResult status, std::string_view action) {
    if (status != CUFFT_SUCCESS) {
        throw std::runtime_error(
            fmt::format("cuFFT could not {}: status {}", action, static_cast<int>(status)));
    }
}

cufftResult execute(cufftHandle plan, cufftType type, void* from, void* to, int direction) {
    using C = cufftComplex;
    using Z = cufftDoubleComplex;
    switch (type) {
        case CUFFT_C2C: return cufftExecC2C(plan, static_cast<C*>(from), static_cast<C*>(to), direction);
        case CUFFT_Z2Z: return cufftExecZ2Z(plan, static_cast<Z*>(from), static_cast<Z*>(to), direction);
        case CUFFT_R2C: return cufftExecR2C(plan, static_cast<float*>(from), static_cast<C*>(to));
        case CUFFT_D2Z: return cufftExecD2Z(plan, static_cast<double*>(from), static_cast<Z*>(to));
        case CUFFT_C2R: return cufftExecC2R(plan, static_cast<C*>(from), static_cast<float*>(to));
        case CUFFT_Z2D: return cufftExecZ2D(plan, static_cast<Z*>(from), static_cast<double*>(to));
    }
    return CUFFT_INVALID_TYPE;
}

} // namespace

cufftType transformType(Type samples, int direction) {
    const bool forward = direction == CUFFT_FORWARD;
    switch (samples) {
        case Type::Float32: return forward ? CUFFT_R2C : CUFFT_C2R;
        case Type::Float64: return forward ? CUFFT_D2Z : CUFFT_Z2D;
        case Type::ComplexFloat32: return CUFFT_C2C;
        case Type::ComplexFloat64: return CUFFT_Z2Z;
        default: throw std::runtime_error(fmt::format("cuFFT is not set up for {}", nameOf(samples)));
    }
}

FftPlan::Handle::Handle() {
    checkCufft(cufftCreate(&value_), "start a plan");
}

FftPlan::FftPlan(cufftType type, const Shape& grid, std::int64_t batch, std::optional<LoadCallback> callback)
    : type_(type), callback_(std::move(callback)) {
    checkCufft(cufftSetAutoAllocation(handle_.get(), 0), "do without a work area");
    if (callback_) {
        const bool isDouble = type == CUFFT_Z2Z || type == CUFFT_Z2D;
        checkCufft(cufftXtSetJITCallback(handle_.get(), callback_->name.c_str(), callback_->ltoCode.data(),
                                         callback_->ltoCode.size(),
                                         isDouble ? CUFFT_CB_LD_COMPLEX_DOUBLE : CUFFT_CB_LD_COMPLEX,
                                         &callback_->callerInfo),
                   "take a callback");
    }

    std::vector<int> extents(grid.begin(), grid.end());
    checkCufft(cufftMakePlanMany(handle_.get(), static_cast<int>(extents.size()), extents.data(), nullptr, 1,
                                 0, nullptr, 1, 0, type, static_cast<int>(batch), &workBytes_),
               "make a plan");
}

void FftPlan::setWorkArea(void* area) const {
    checkCufft(cufftSetWorkArea(handle_.get(), area), "take a work area");
}

void FftPlan::run(void* from, void* to, int direction) const {
    checkCufft(execute(handle_.get(), type_, from, to, direction), "run a transform");
}

} // namespace gpuconv::bench
