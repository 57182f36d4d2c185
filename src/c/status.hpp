#pragma once

#include "support/fail.hpp"

#include <gpuconv/gpuconv.h>

#include <memory>
#include <string_view>
#include <vector>

/// The boundary of the C API: exceptions become statuses, and pointers become references.
namespace gpuconv::c {

/// The status for the exception that is being handled. It also stores the message for `gpuconv_last_error`.
/// Call it only from a `catch` block.
gpuconv_status statusOfException() noexcept;

/// Runs `work`, and turns any exception into a status.
template <class Work>
gpuconv_status guarded(const Work& work) noexcept {
    try {
        work();
        return GPUCONV_OK;
    } catch (...) {
        return statusOfException();
    }
}

/// Dereferences an argument, or throws `InvalidArgument` with its `name` if it is NULL.
template <class T>
T& required(T* pointer, std::string_view name) {
    if (pointer == nullptr) {
        fail(ErrorCode::InvalidArgument, "the {} is NULL", name);
    }
    return *pointer;
}

inline const char* requiredText(const char* text, std::string_view name) {
    return &required(text, name);
}

/// Stores what `work` returns in an output parameter, and returns the status. If `work` throws, the parameter
/// is left zero or NULL.
template <class T, class Work>
gpuconv_status give(T* result, const Work& work) noexcept {
    return guarded([&] {
        T& place = required(result, "address of the result");
        place = T();
        place = work();
    });
}

/// Wraps what `work` returns in a new handle, stores that in `*handle`, and returns the status.
template <class Handle, class Work>
gpuconv_status create(Handle** handle, const Work& work) noexcept {
    return give(handle, [&] { return std::make_unique<Handle>(Handle{work()}).release(); });
}

/// Copies a C array, after checking its count and its pointer. The pointer may be NULL if the count is 0.
template <class T>
std::vector<T> listOf(int count, const T* values, std::string_view name) {
    // This limit is far above any rank or number of channels. It refuses a wild count before the array is
    // read.
    constexpr int most = 1 << 16;
    if (count < 0 || count > most) {
        fail(ErrorCode::InvalidArgument, "the {} has {} entries; it must have from 0 to {}", name, count,
             most);
    }
    return count == 0 ? std::vector<T>() : std::vector<T>(&required(values, name), values + count);
}

} // namespace gpuconv::c
