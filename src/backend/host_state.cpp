#include "backend/host_state.hpp"

#include <clocale>
#include <mutex>
#include <string>

namespace gpuconv::backend {

namespace {

/// The locale that the first of the living `HostStateScope`s found, and how many of them there are. On macOS
/// and with musl, even reading the locale writes to a static buffer, so `mutex` guards every call of
/// `setlocale`.
struct SavedLocale {
    std::mutex mutex;
    int scopes = 0;
    std::string name;
};

/// The process's one `SavedLocale`. It is never destroyed, so that a plan can still be made during process
/// exit.
SavedLocale& savedLocale() {
    static SavedLocale& saved = *new SavedLocale;
    return saved;
}

} // namespace

HostStateScope::HostStateScope() {
    std::fegetenv(&floatingPoint_);

    SavedLocale& saved = savedLocale();
    const std::scoped_lock lock(saved.mutex);
    if (saved.scopes == 0) {
        saved.name = std::setlocale(LC_ALL, nullptr);
    }
    ++saved.scopes;
}

HostStateScope::~HostStateScope() {
    std::fesetenv(&floatingPoint_);

    // Setting the locale races with every other thread, so it is done only to undo a change.
    SavedLocale& saved = savedLocale();
    const std::scoped_lock lock(saved.mutex);
    --saved.scopes;
    if (saved.scopes == 0 && saved.name != std::setlocale(LC_ALL, nullptr)) {
        std::setlocale(LC_ALL, saved.name.c_str());
    }
}

} // namespace gpuconv::backend
