#include "files/replacement.hpp"

#include "files/file.hpp"
#include "support/refuse.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace gpuconv::cli {

namespace fs = std::filesystem;

namespace {

/// Where a chain of links ends, whether or not a file is there yet.
fs::path followLinks(fs::path path) {
    constexpr int mostLinks = 40;
    for (int links = 0; fs::is_symlink(path); ++links) {
        if (links == mostLinks) {
            refuse("its links go round in a circle");
        }
        path = path.parent_path() / fs::read_symlink(path);
    }
    return path;
}

#ifndef _WIN32

/// Gives an open file the target's access control list, in place of one that it inherited from its folder.
bool copyAccessList([[maybe_unused]] const fs::path& target, [[maybe_unused]] int descriptor) {
#ifdef __linux__
    constexpr const char* name = "system.posix_acl_access";
    Bytes list(1 << 16);
    const ssize_t size = getxattr(target.c_str(), name, list.data(), list.size());
    if (size > 0) {
        return fsetxattr(descriptor, name, list.data(), size, 0) == 0;
    }
    fremovexattr(descriptor, name);
#endif
    return true;
}

/// Gives an open file the target's owner, group and permissions, as far as this user may.
void copyAccess(const fs::path& target, int descriptor) {
    struct stat old{};
    if (stat(target.c_str(), &old) != 0) {
        return;
    }
    const bool hasGroup = fchown(descriptor, old.st_uid, old.st_gid) == 0 ||
                          fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) == 0;

    // The group's permissions must not pass to another group.
    const mode_t kept = hasGroup && copyAccessList(target, descriptor) ? 0777 : 0707;

    // A file system without permissions, such as FAT, refuses this. It then has none to lose.
    fchmod(descriptor, old.st_mode & kept);
}

#endif

} // namespace

void requireReplaceable(const fs::path& target) {
    const fs::path file = followLinks(target);
    if (file.has_parent_path() && !fs::is_directory(file.parent_path())) {
        refuse("there is no folder {}", file.parent_path().string());
    }
    if (!fs::exists(file)) {
        return;
    }
    if (!fs::is_regular_file(file)) {
        refuse("it is not a regular file");
    }

    // A rename asks only the folder for permission. The mode is checked too, as root may write to any file.
    constexpr int mayWrite = 2;
    constexpr fs::perms anyWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if ((fs::status(file).permissions() & anyWrite) == fs::perms::none ||
        access(file.string().c_str(), mayWrite) != 0) {
        refuse("it is read-only");
    }
}

// The temporary file lies beside its target, as a rename cannot cross file systems.
Replacement::Replacement(const fs::path& target)
    : target_(followLinks(target)),
      temporary_(target_.parent_path() / fmt::format(".gpuconv-{:08x}.tmp", std::random_device()())),
      removal_(temporary_) {
    requireReplaceable(target_);
    descriptor_ =
        open(temporary_.string().c_str(), O_WRONLY | O_CREAT | O_EXCL, fs::exists(target_) ? 0600 : 0666);
    if (descriptor_ < 0) {
        throwSystemError();
    }
}

Replacement::~Replacement() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
    std::error_code ignored;
    fs::remove(temporary_, ignored);
}

void Replacement::commit() {
#ifndef _WIN32
    copyAccess(target_, descriptor_);

    // The contents reach the disk before the name does, so that a crash leaves the old file or the new one.
    if (fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOTSUP) {
        throwSystemError();
    }
#endif
    close(std::exchange(descriptor_, -1));
    fs::rename(temporary_, target_);
}

} // namespace gpuconv::cli
