#pragma once

#include <algorithm>
#include <array>
#include <cmath>

namespace gpuconv::cli {

/// Red, green and blue from 0 to 255 for a level from 0 to 1: black, indigo, crimson, amber, white. The
/// brightness rises all the way, so a print in grey keeps the order.
inline std::array<float, 3> rampColour(double level) {
    constexpr std::array<std::array<double, 3>, 5> stops{
        {{0, 0, 0}, {60, 30, 150}, {215, 60, 85}, {255, 180, 40}, {255, 255, 255}}};
    const double position = level * (stops.size() - 1);
    const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);

    std::array<float, 3> colour{};
    for (std::size_t i = 0; i < colour.size(); ++i) {
        colour[i] = static_cast<float>(
            std::lerp(stops[below][i], stops[below + 1][i], position - static_cast<double>(below)));
    }
    return colour;
}

} // namespace gpuconv::cli
