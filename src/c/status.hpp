#pragma once

#include "support/fail.hpp"

#include <gpuconv/gpuconv.h>

#include <memory>
#include <string_view>
#include <vector>

/// The boundary of the C API: exceptions become statuses, and pointers become references.
namespace gpuconv::c {

/// That of the exception being handled, whose message it keeps.
gpuconv_status statusOfException() noexcept;

template <class Work>
gpuconv_status guarded(const Work& work) noexcept {
    try {
        work();
        return GPUCONV_OK;
    } catch (...) {
        return statusOfException();
    }
}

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

template <class T, class Work>
gpuconv_status give(T* result, const Work& work) noexcept {
    return guarded([&] {
        T& place = required(result, "address of the result");
        place = T();
        place = work();
    });
}

/// A new handle around what `work` returns.
template <class Handle, class Work>
gpuconv_status create(Handle** handle, const Work& work) noexcept {
    return give(handle, [&] { return std::make_unique<Handle>(Handle{work()}).release(); });
}

template <class T>
std::vector<T> listOf(int count, const T* values, std::string_view name) {
    // Far above any rank or number of channels, so that a wild count is refused before it is read.
    constexpr int most = 1 << 16;
    if (count < 0 || count > most) {
        fail(ErrorCode::InvalidArgument, "the {} has {} entries; it must have from 0 to {}", name, count,
             most);
    }
    return count == 0 ? std::vector<T>() : std::vector<T>(&required(values, name), values + count);
}

} // namespace gpuconv::c
