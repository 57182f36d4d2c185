#pragma once

#include "files/sound/speakers.hpp"

#include <sndfile.hh>

#include <filesystem>
#include <memory>

namespace gpuconv::cli {

/// A file that libsndfile has opened for reading. One that it cannot read, or that is cut short, is refused.
class SoundFile {
public:
    explicit SoundFile(const std::filesystem::path& path);

    SoundFile(const SoundFile&) = delete;
    SoundFile& operator=(const SoundFile&) = delete;
    ~SoundFile();

    SndfileHandle& handle() { return handle_; }
    const Speakers& speakers() const { return speakers_; }

private:
    struct PatchedStream;

    /// If there is a stream, the handle reads from it, so it is declared first, to be closed last.
    std::unique_ptr<PatchedStream> stream_;
    SndfileHandle handle_;
    Speakers speakers_;
};

} // namespace gpuconv::cli
