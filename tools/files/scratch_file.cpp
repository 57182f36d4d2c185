#include "files/scratch_file.hpp"

#include "files/file.hpp"
#include "support/removal_on_signal.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <random>
#include <system_error>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace gpuconv::cli {

ScratchFile::ScratchFile(const std::filesystem::path& neighbour, Precision precision)
    : path_(std::filesystem::weakly_canonical(neighbour).parent_path() /
            fmt::format(".gpuconv-{:08x}.tmp", std::random_device()())),
      precision_(precision) {
    const RemovalOnSignal removal(path_);

    // A stream cannot create a file that only its owner may read.
    const int descriptor = open(path_.string().c_str(), O_WRONLY | O_CREAT | O_EXCL, 0600);
    if (descriptor < 0) {
        throwSystemError();
    }
    close(descriptor);
    stream_.open(path_, std::ios::binary | std::ios::in | std::ios::out);
    const std::error_code opening(errno, std::generic_category());

    std::error_code ignored;
    if (std::filesystem::remove(path_, ignored)) {
        path_.clear();
    }
    if (!stream_) {
        throw std::system_error(opening);
    }
}

ScratchFile::~ScratchFile() {
    stream_.close();
    if (!path_.empty()) {
        std::error_code ignored;
        std::filesystem::remove(path_, ignored);
    }
}

void ScratchFile::write(std::int64_t place, const Values& values, std::int64_t first, std::int64_t count) {
    values.visit([&]<class Real>(const std::vector<Real>& numbers) {
        constexpr std::int64_t width = sizeof(Real);
        stream_.seekp(place * width).write(reinterpret_cast<const char*>(&numbers[first]), count * width);
    });
    if (!stream_.flush()) {
        throwSystemError();
    }
}

Values ScratchFile::read(std::int64_t place, std::int64_t count) {
    Values values(precision_, count);
    values.visit([&]<class Real>(std::vector<Real>& numbers) {
        constexpr std::int64_t width = sizeof(Real);
        stream_.seekg(place * width).read(reinterpret_cast<char*>(numbers.data()), count * width);
    });
    if (!stream_) {
        throwSystemError();
    }
    return values;
}

} // namespace gpuconv::cli
