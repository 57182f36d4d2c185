#pragma once

#include <cstdint>
#include <vector>

namespace gpuconv::cli {

/// Where the channels of a sound are played.
struct Speakers {
    /// For each channel, its speaker's bit in a WAV channel mask, or 0 if it has none. Empty if unknown.
    std::vector<std::uint32_t> bits = {};
    bool isAmbisonic = false; ///< The channels are B-format, and no speakers at all.

    /// The channels take the mask's bits from the lowest up, as in WAV and FLAC.
    static Speakers fromMask(std::uint32_t mask, int channels);

    /// From libsndfile's `SF_CHANNEL_MAP` codes.
    static Speakers fromChannelMap(const std::vector<int>& map);

    /// What the format implies for so many channels.
    static Speakers ofFlac(int channels);
    static Speakers ofOgg(int channels);

    std::uint32_t mask() const;

    /// The channels in the order that WAV and FLAC store them in. Empty if they are in that order.
    std::vector<int> storageOrder() const;
};

} // namespace gpuconv::cli
