#pragma once

#include <cfenv>

namespace gpuconv::backend {

/// Puts the floating-point mode and the locale back at the end of a scope. A driver's start-up code and its
/// compiler run on the caller's thread, and nothing keeps them from changing either.
///
/// All threads share the locale, so the first of overlapping scopes saves it and the last puts it back.
class HostStateScope {
public:
    HostStateScope();

    HostStateScope(const HostStateScope&) = delete;
    HostStateScope& operator=(const HostStateScope&) = delete;
    ~HostStateScope();

private:
    std::fenv_t floatingPoint_{};
};

} // namespace gpuconv::backend
