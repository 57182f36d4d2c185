#include "backend/cuda/context.hpp"

namespace gpuconv::backend::cuda {

namespace {

void popContext() {
    ContextHandle popped = nullptr;
    driver().ctxPopCurrent(&popped);
}

} // namespace

Context::Context(DeviceHandle device) : device_(device) {
    check(driver().devicePrimaryCtxRetain(&handle_, device), "open the device's primary context");
}

Context::~Context() {
    driver().devicePrimaryCtxRelease(device_);
}

void Context::releaseWhenIdle(const std::function<void()>& release) const noexcept {
    if (driver().ctxPushCurrent(handle_) == Status::Success) {
        driver().streamSynchronize(legacyStream);
        release();
        popContext();
    }
}

ContextScope::ContextScope(const Context& context) {
    ContextHandle current = nullptr;
    check(driver().ctxGetCurrent(&current), "read the current context");
    if (current != context.handle()) {
        check(driver().ctxPushCurrent(context.handle()), "make the device's context current");
        pushed_ = true;
    }
}

ContextScope::~ContextScope() {
    if (pushed_) {
        popContext();
    }
}

} // namespace gpuconv::backend::cuda
