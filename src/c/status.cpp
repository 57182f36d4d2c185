#include "c/status.hpp"

#include <gpuconv/version.hpp>

#include <array>
#include <cstdio>
#include <new>

namespace gpuconv::c {
namespace {

/// The message of this thread's last failure. The buffer has a fixed size, because storing a message must not
/// fail.
thread_local std::array<char, 4096> lastError{};

gpuconv_status failed(gpuconv_status status, const char* message) {
    std::snprintf(lastError.data(), lastError.size(), "%s", message);
    return status;
}

} // namespace

gpuconv_status statusOfException() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return failed(static_cast<gpuconv_status>(error.code()), error.what());
    } catch (const std::bad_alloc&) {
        return failed(GPUCONV_OUT_OF_MEMORY, "the host is out of memory");
    } catch (const std::exception& error) {
        return failed(GPUCONV_UNEXPECTED, error.what());
    } catch (...) {
        return failed(GPUCONV_UNEXPECTED, "an operation threw something that is no std::exception");
    }
}

} // namespace gpuconv::c

const char* gpuconv_last_error() {
    return gpuconv::c::lastError.data();
}

const char* gpuconv_version() {
    return gpuconv::version().data();
}
