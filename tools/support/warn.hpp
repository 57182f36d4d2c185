#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <utility>

namespace gpuconv::cli {

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
    fmt::print(stderr, "gpuconv: warning: {}\n", fmt::format(format, std::forward<Args>(args)...));
}

} // namespace gpuconv::cli
