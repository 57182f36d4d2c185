#pragma once

#include <cfenv>
#include <clocale>
#include <string>

namespace gpuconv::backend {

/// Puts the floating-point mode and the locale back at the end of a scope. A driver's start-up code and its
/// compiler run on the caller's thread, and nothing keeps them from changing either.
class HostStateScope {
public:
    HostStateScope() : locale_(std::setlocale(LC_ALL, nullptr)) { std::fegetenv(&floatingPoint_); }

    HostStateScope(const HostStateScope&) = delete;
    HostStateScope& operator=(const HostStateScope&) = delete;

    ~HostStateScope() {
        std::fesetenv(&floatingPoint_);

        // Setting the locale races with every other thread, so it is done only to undo a change.
        if (locale_ != std::setlocale(LC_ALL, nullptr)) {
            std::setlocale(LC_ALL, locale_.c_str());
        }
    }

private:
    std::string locale_;
    std::fenv_t floatingPoint_{};
};

} // namespace gpuconv::backend
