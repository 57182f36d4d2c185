#pragma once

#include <gpuconv/device.hpp>

#include <string>

namespace gpuconv::bench {

/// "cuda" for "cuda:1".
inline std::string backendOf(const Device& device) {
    const std::string& id = device.info().id;
    return id.substr(0, id.find(':'));
}

/// 1 for "cuda:1", and 0 for an id with no number.
inline int ordinalOf(const Device& device) {
    const std::string& id = device.info().id;
    const std::size_t colon = id.find(':');
    return colon == std::string::npos ? 0 : std::stoi(id.substr(colon + 1));
}

} // namespace gpuconv::bench
