// Makes the two files that "./dev demo" convolves: lights at night, and the blur of a lens that is out of
// focus.

#include "files/formats.hpp"
#include "files/image/image_size.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <random>

namespace {

using namespace gpuconv::cli;

using Colour = std::array<float, 3>;

/// Single bright pixels on black: three garlands, and stray lights between them.
Array nightLights() {
    constexpr int rows = 720;
    constexpr int columns = 1280;
    constexpr std::array palette{Colour{255, 160, 50},  Colour{255, 70, 60},  Colour{60, 170, 255},
                                 Colour{255, 220, 140}, Colour{70, 230, 150}, Colour{220, 90, 240}};

    std::vector<float> pixels(rows * columns * 3);
    std::minstd_rand random;
    const auto addLight = [&](int row, int column, float brightness) {
        const Colour& colour = palette[random() % palette.size()];
        std::ranges::transform(colour, &pixels[(row * columns + column) * 3],
                               [&](float level) { return level * brightness; });
    };

    for (int garland = 0; garland < 3; ++garland) {
        for (int column = 30 + 20 * garland; column < columns; column += 68) {
            const double across = (column - 380.0 - 260 * garland) / columns;
            addLight(static_cast<int>(230 + 200 * garland - 370 * across * across), column, 1);
        }
    }
    for (int stray = 0; stray < 150; ++stray) {
        const auto row = static_cast<int>(random() % rows);
        addLight(row, static_cast<int>(random() % columns), 0.18F);
    }
    return {imageInfo({.rows = rows, .columns = columns, .colours = 3}, {NumberKind::Unsigned, 8}),
            Values(std::move(pixels))};
}

/// An aperture of six blades with a bright rim. Each colour has its own size, as behind a simple lens.
Array lensBlur() {
    constexpr int half = 48;
    constexpr std::array radii{40.0, 38.5, 37.0};

    std::vector<float> taps;
    for (int y = -half; y <= half; ++y) {
        for (int x = -half; x <= half; ++x) {
            // A regular hexagon is the meeting of three strips, 60 degrees apart.
            double distance = 0;
            for (int strip = 0; strip < 3; ++strip) {
                const double angle = 0.25 + strip * std::numbers::pi / 3;
                distance = std::max(distance, std::abs(x * std::cos(angle) + y * std::sin(angle)));
            }
            for (const double radius : radii) {
                const double coverage = std::clamp((radius - distance) / 1.5, 0.0, 1.0);
                taps.push_back(static_cast<float>(coverage * (0.32 + 0.12 * std::pow(distance / radius, 8))));
            }
        }
    }
    return {{.shape = {2 * half + 1, 2 * half + 1, 3}}, Values(std::move(taps))};
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs("usage: gpuconv-demo-pictures PICTURE.png KERNEL.npy\n", stderr);
        return 2;
    }
    writeArray(nightLights(), argv[1]);
    writeArray(lensBlur(), argv[2]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
