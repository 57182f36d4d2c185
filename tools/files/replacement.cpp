#include "files/replacement.hpp"

#include "support/refuse.hpp"

#include <random>

namespace gpuconv::cli {

namespace fs = std::filesystem;

void requireReplaceable(const fs::path& target) {
    if (fs::exists(target) && !fs::is_regular_file(target)) {
        refuse("it is not a regular file");
    }
    if (target.has_parent_path() && !fs::is_directory(target.parent_path())) {
        refuse("there is no folder {}", target.parent_path().string());
    }
}

// A link is followed, not replaced. The file lies beside its target, as a rename cannot cross file systems.
Replacement::Replacement(const fs::path& target)
    : target_(fs::weakly_canonical(target)),
      temporary_(target_.parent_path() / fmt::format(".gpuconv-{:08x}.tmp", std::random_device()())) {
    requireReplaceable(target_);
}

Replacement::~Replacement() {
    std::error_code ignored;
    fs::remove(temporary_, ignored);
}

void Replacement::commit() {
    if (fs::exists(target_)) {
        fs::permissions(temporary_, fs::status(target_).permissions());
    }
    fs::rename(temporary_, target_);
}

} // namespace gpuconv::cli
