#pragma once

#include "files/encoding.hpp"

#include <sndfile.h>

#include <array>

namespace gpuconv::cli {

/// What libsndfile calls an encoding.
struct SoundSubtype {
    int code;
    Encoding encoding;
};

/// The first subtype of an encoding is the one to write. The lossy codecs decode to floats.
inline constexpr std::array soundSubtypes{
    SoundSubtype{SF_FORMAT_PCM_S8, {NumberKind::Signed, 8}},
    SoundSubtype{SF_FORMAT_PCM_U8, {NumberKind::Signed, 8}},
    SoundSubtype{SF_FORMAT_PCM_16, {NumberKind::Signed, 16}},
    SoundSubtype{SF_FORMAT_PCM_24, {NumberKind::Signed, 24}},
    SoundSubtype{SF_FORMAT_PCM_32, {NumberKind::Signed, 32}},
    SoundSubtype{SF_FORMAT_FLOAT, {NumberKind::Float, 32}},
    SoundSubtype{SF_FORMAT_DOUBLE, {NumberKind::Float, 64}},
    SoundSubtype{SF_FORMAT_ALAC_20, {NumberKind::Signed, 24}},
    SoundSubtype{SF_FORMAT_ALAC_24, {NumberKind::Signed, 24}},
    SoundSubtype{SF_FORMAT_ALAC_32, {NumberKind::Signed, 32}},
    SoundSubtype{SF_FORMAT_DWVW_24, {NumberKind::Signed, 24}},
    SoundSubtype{SF_FORMAT_VORBIS, {NumberKind::Float, 32}},
    SoundSubtype{SF_FORMAT_OPUS, {NumberKind::Float, 32}},
    SoundSubtype{SF_FORMAT_MPEG_LAYER_I, {NumberKind::Float, 32}},
    SoundSubtype{SF_FORMAT_MPEG_LAYER_II, {NumberKind::Float, 32}},
    SoundSubtype{SF_FORMAT_MPEG_LAYER_III, {NumberKind::Float, 32}},
};

} // namespace gpuconv::cli
