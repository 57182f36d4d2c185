#include "files/sound/ogg_pages.hpp"

#include "files/file.hpp"
#include "support/refuse.hpp"

#include <numeric>

namespace gpuconv::cli {

// A page has a header, which ends with a count of segments, then a byte for the size of each, then the
// segments (RFC 3533).
void requireOneWholeOggStream(const std::filesystem::path& path) {
    constexpr int headerBytes = 27;
    constexpr int startsStream = 0x2;
    constexpr int endsStream = 0x4;

    InputFile file(path);
    bool hasEnded = false;
    while (file.remaining() >= headerBytes) {
        const Bytes header = file.read(headerBytes, "a page");
        if (!textOf(header).starts_with("OggS")) {
            break;
        }
        const int flags = header[5];
        if (hasEnded && (flags & startsStream) != 0) {
            refuse("it is a chain of several Ogg streams, of which libsndfile reads only the first; convert "
                   "it to FLAC");
        }
        hasEnded |= (flags & endsStream) != 0;
        const Bytes sizes = file.read(header.back(), "a page");
        file.skip(std::accumulate(sizes.begin(), sizes.end(), 0), "a page");
    }
    if (!hasEnded) {
        refuse("the file is truncated or damaged: its Ogg stream has no last page");
    }
}

} // namespace gpuconv::cli
