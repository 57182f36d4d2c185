#include "backend/module_api/context.hpp"

#include "backend/fork.hpp"
#include "support/fail.hpp"

namespace gpuconv::backend::module_api {

bool isFatal(Status status) {
    switch (status) {
        case Status::EccUncorrectable:
        case Status::IllegalAddress:
        case Status::LaunchTimeout:
        case Status::Assert:
        case Status::HardwareStackError:
        case Status::IllegalInstruction:
        case Status::MisalignedAddress:
        case Status::InvalidAddressSpace:
        case Status::InvalidProgramCounter:
        case Status::LaunchFailed: return true;
        default: return false;
    }
}

void failWith(Status status, std::string_view vendor, std::string_view action, std::string_view reason) {
    fail(status == Status::OutOfMemory ? ErrorCode::OutOfMemory : ErrorCode::DriverFailed,
         "{} could not {}: {}{}", vendor, action, reason,
         isFatal(status) ? "; the device is lost until the process restarts" : "");
}

ContextScope::ContextScope(const Context& context, Context::Id id) : context_(context), id_(id) {
    refuseInheritedDrivers();
    context.check(context.getCurrent(previous_), "read the current context");
    if (previous_ != id) {
        context.check(context.setCurrent(id), "make the device's context current");
    }
}

ContextScope::~ContextScope() {
    if (previous_ != id_) {
        context_.setCurrent(previous_);
    }
}

BlockingScope::BlockingScope(const Context& context, Context::Id id)
    : context_(context), current_(context, id) {
    context.check(context.exchangeCaptureMode(mode_), "relax the thread's capture mode");
}

BlockingScope::~BlockingScope() {
    context_.exchangeCaptureMode(mode_);
}

} // namespace gpuconv::backend::module_api
