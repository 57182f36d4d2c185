// Phase correlation finds how far each frame has moved from a reference. Only the peaks leave the plan.

#include <gpuconv/gpuconv.hpp>

#include <array>
#include <cstdint>
#include <iostream>
#include <random>
#include <vector>

namespace gc = gpuconv;

namespace {

constexpr int n = 32;

struct Shift {
    int down;
    int right;

    bool operator==(const Shift&) const = default;
};

/// Appends what a camera sees of a scene of 2n by 2n that has moved. New ground comes in at the edges.
void shoot(const std::vector<float>& scene, Shift shift, std::vector<float>& frames) {
    for (int y = n / 2; y < n / 2 + n; ++y) {
        for (int x = n / 2; x < n / 2 + n; ++x) {
            frames.push_back(scene[(y - shift.down) * 2 * n + x - shift.right]);
        }
    }
}

/// The second half of a circular axis holds the negative lags.
int lagAt(int index) {
    return index < n / 2 ? index : index - n;
}

} // namespace

int main() try {
    constexpr std::array<Shift, 3> shifts{{{3, 5}, {-6, 2}, {0, -7}}};
    constexpr std::int64_t count = std::ssize(shifts);

    std::minstd_rand random;
    std::vector<float> scene(4 * n * n);
    for (float& grey : scene) {
        grey = static_cast<float>(random() % 256);
    }
    std::vector<float> reference;
    std::vector<float> frames;
    shoot(scene, {0, 0}, reference);
    for (const Shift shift : shifts) {
        shoot(scene, shift, frames);
    }

    // An extent of 1 marks the axes to search. A peak's label is its row-major index along those.
    const gc::Array peaks("peaks", gc::Type::Float32, {count, 1, 1});
    const gc::Array places("places", gc::Type::Int32, {count, 1, 1});
    gc::Convolution search(gc::Device::open(),
                           gc::ConvolutionSpec(gc::Type::Float32, {count, n, n}, {n, n})
                               .mode(gc::Mode::Circular)
                               .correlate()
                               .onSpectrum(gc::ops::phaseOnly())
                               .onStore([=](const gc::Sample& s) { s.argmax(peaks, places, s.value()); })
                               .discardOutput());

    std::vector<float> height(count);
    std::vector<std::int32_t> place(count);
    search.setKernel(reference);
    search.apply({frames}, {}, gc::ApplyOptions().array("peaks", height).array("places", place));

    bool right = true;
    for (int frame = 0; frame < count; ++frame) {
        const Shift found{lagAt(place[frame] / n), lagAt(place[frame] % n)};
        right = right && found == shifts[frame];
        std::cout << found.down << " down and " << found.right << " across, with a peak of " << height[frame]
                  << (found == shifts[frame] ? ", right\n" : ", WRONG\n");
    }
    return right ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
