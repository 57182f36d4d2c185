#include "files/sound/speakers.hpp"

#include <sndfile.h>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

namespace gpuconv::cli {
namespace {

/// The speakers of a channel mask, from bit 0 up.
constexpr std::array maskSpeakers{SF_CHANNEL_MAP_LEFT,
                                  SF_CHANNEL_MAP_RIGHT,
                                  SF_CHANNEL_MAP_CENTER,
                                  SF_CHANNEL_MAP_LFE,
                                  SF_CHANNEL_MAP_REAR_LEFT,
                                  SF_CHANNEL_MAP_REAR_RIGHT,
                                  SF_CHANNEL_MAP_FRONT_LEFT_OF_CENTER,
                                  SF_CHANNEL_MAP_FRONT_RIGHT_OF_CENTER,
                                  SF_CHANNEL_MAP_REAR_CENTER,
                                  SF_CHANNEL_MAP_SIDE_LEFT,
                                  SF_CHANNEL_MAP_SIDE_RIGHT,
                                  SF_CHANNEL_MAP_TOP_CENTER,
                                  SF_CHANNEL_MAP_TOP_FRONT_LEFT,
                                  SF_CHANNEL_MAP_TOP_FRONT_CENTER,
                                  SF_CHANNEL_MAP_TOP_FRONT_RIGHT,
                                  SF_CHANNEL_MAP_TOP_REAR_LEFT,
                                  SF_CHANNEL_MAP_TOP_REAR_CENTER,
                                  SF_CHANNEL_MAP_TOP_REAR_RIGHT};

std::uint32_t maskBitOf(int code) {
    switch (code) {
        case SF_CHANNEL_MAP_FRONT_LEFT: return 0x1;
        case SF_CHANNEL_MAP_FRONT_RIGHT: return 0x2;
        case SF_CHANNEL_MAP_FRONT_CENTER:
        case SF_CHANNEL_MAP_MONO: return 0x4;
        default: break;
    }
    const auto speaker = std::ranges::find(maskSpeakers, code);
    return speaker == maskSpeakers.end() ? 0 : 1U << (speaker - maskSpeakers.begin());
}

} // namespace

Speakers Speakers::fromMask(std::uint32_t mask, int channels) {
    Speakers speakers;
    for (int channel = 0; channel < channels; ++channel) {
        const std::uint32_t withoutLowest = mask & (mask - 1);
        speakers.bits.push_back(mask ^ withoutLowest);
        mask = withoutLowest;
    }
    return speakers;
}

Speakers Speakers::fromChannelMap(const std::vector<int>& map) {
    Speakers speakers{.isAmbisonic = map.front() == SF_CHANNEL_MAP_AMBISONIC_B_W};
    for (const int code : map) {
        speakers.bits.push_back(maskBitOf(code));
    }
    return speakers;
}

Speakers Speakers::ofFlac(int channels) {
    constexpr std::array<std::uint32_t, 6> fromThree{0x7, 0x33, 0x37, 0x3f, 0x70f, 0x63f};
    return channels < 3 || channels > 8 ? Speakers{} : fromMask(fromThree[channels - 3], channels);
}

// Vorbis and Opus have FLAC's speakers, but go round from the front left, and end with the subwoofer.
Speakers Speakers::ofOgg(int channels) {
    constexpr std::array<std::uint32_t, 9> order{0x1, 0x4, 0x2, 0x200, 0x400, 0x10, 0x20, 0x100, 0x8};
    const std::uint32_t present = ofFlac(channels).mask();
    Speakers speakers;
    std::ranges::copy_if(order, std::back_inserter(speakers.bits),
                         [&](std::uint32_t bit) { return (present & bit) != 0; });
    return speakers;
}

std::uint32_t Speakers::mask() const {
    return std::reduce(bits.begin(), bits.end(), 0U, std::bit_or());
}

std::vector<int> Speakers::storageOrder() const {
    std::vector<int> order(bits.size());
    std::iota(order.begin(), order.end(), 0);

    // Subtracting 1 wraps a channel without a speaker round to the end.
    std::ranges::stable_sort(order, {}, [&](int channel) { return bits[channel] - 1; });
    return std::ranges::is_sorted(order) ? std::vector<int>() : order;
}

} // namespace gpuconv::cli
