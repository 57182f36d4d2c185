#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>

namespace gpuconv::bench {

/// Empty if there is no value.
template <class T>
std::string cell(std::string_view format, const std::optional<T>& value) {
    return value ? fmt::format(fmt::runtime(format), *value) : std::string();
}

} // namespace gpuconv::bench
