#include "support/system.hpp"

#include "support/fail.hpp"

#include <cstdlib>

#ifdef _WIN32
#ifndef NOMINMAX // MinGW's C++ library defines it too.
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <system_error>
#include <windows.h>
#else
#include <dlfcn.h>
#include <pthread.h>
#endif

namespace gpuconv {

namespace fs = std::filesystem;

namespace {

#ifdef _WIN32

void* openLibrary(const fs::path& file) {
    // With LOAD_WITH_ALTERED_SEARCH_PATH, the libraries that `file` needs are looked for beside it.
    return file.is_absolute() ? LoadLibraryExW(fs::path(file).make_preferred().c_str(), nullptr,
                                               LOAD_WITH_ALTERED_SEARCH_PATH)
                              : LoadLibraryW(file.c_str());
}

void closeLibrary(void* library) {
    FreeLibrary(static_cast<HMODULE>(library));
}

void* findLibrary(const fs::path& file) {
    HMODULE library = nullptr;
    GetModuleHandleExW(0, file.c_str(), &library);
    return library;
}

std::string whyNotOpened(const fs::path& file) {
    const auto code = static_cast<int>(GetLastError());
    return file.string() + ": " + std::system_category().message(code);
}

void* findSymbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

fs::path definingFile(void* library, void* /*symbol*/) {
    std::wstring file(32768, L'\0');
    file.resize(
        GetModuleFileNameW(static_cast<HMODULE>(library), file.data(), static_cast<DWORD>(file.size())));
    return file;
}

#else

void* openLibrary(const fs::path& file) {
    return dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
}

void closeLibrary(void* library) {
    dlclose(library);
}

void* findLibrary(const fs::path& file) {
    return dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
}

std::string whyNotOpened(const fs::path& file) {
    const char* reason = dlerror();
    return reason != nullptr ? reason : file.string();
}

void* findSymbol(void* library, const char* name) {
    return dlsym(library, name);
}

fs::path definingFile(void* /*library*/, void* symbol) {
    Dl_info info{};
    return dladdr(symbol, &info) != 0 ? info.dli_fname : "";
}

#endif

std::optional<fs::path> underHome(const char* folder) {
    if (const auto home = environmentVariable("HOME")) {
        return fs::path(*home) / folder;
    }
    return std::nullopt;
}

std::optional<fs::path> userFolder(const char* onMacOs, const char* xdgVariable, const char* xdgDefault) {
    switch (operatingSystem()) {
        case OperatingSystem::Windows: return environmentVariable("LOCALAPPDATA");
        case OperatingSystem::MacOs: return underHome(onMacOs);
        case OperatingSystem::Linux: break;
    }

    // The XDG specification says to ignore a relative path.
    const fs::path chosen = environmentVariable(xdgVariable).value_or("");
    return chosen.is_absolute() ? chosen : underHome(xdgDefault);
}

} // namespace

OperatingSystem operatingSystem() {
#if defined(_WIN32)
    return OperatingSystem::Windows;
#elif defined(__APPLE__)
    return OperatingSystem::MacOs;
#else
    return OperatingSystem::Linux;
#endif
}

std::optional<std::string> environmentVariable(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0') {
        return std::nullopt;
    }
    return value;
}

std::optional<fs::path> userCacheFolder() {
    return userFolder("Library/Caches", "XDG_CACHE_HOME", ".cache");
}

std::optional<fs::path> userDataFolder() {
    return userFolder("Library/Application Support", "XDG_DATA_HOME", ".local/share");
}

void callInForkedChild([[maybe_unused]] void (*function)()) {
#ifndef _WIN32
    pthread_atfork(nullptr, nullptr, function);
#endif
}

SharedLibrary::SharedLibrary(const std::string& what, std::span<const fs::path> candidates) : what_(what) {
    std::string reason;
    for (const fs::path& candidate : candidates) {
        handle_ = openLibrary(candidate);
        if (handle_ != nullptr) {
            return;
        }
        if (reason.empty()) {
            reason = whyNotOpened(candidate);
        }
    }
    fail(ErrorCode::DeviceUnavailable, "{} could not be loaded ({})", what, reason);
}

void SharedLibrary::preload(const fs::path& file) {
    openLibrary(file);
}

std::optional<SharedLibrary> SharedLibrary::ifLoaded(const fs::path& file) {
    void* handle = findLibrary(file);
    return handle != nullptr ? std::optional(SharedLibrary(file.string(), handle)) : std::nullopt;
}

bool SharedLibrary::has(const char* name) const {
    return findSymbol(handle_, name) != nullptr;
}

fs::path SharedLibrary::fileOf(const char* name) const {
    return definingFile(handle_, symbol(name));
}

void SharedLibrary::unload() {
    closeLibrary(std::exchange(handle_, nullptr));
}

void* SharedLibrary::symbol(const char* name) const {
    void* address = findSymbol(handle_, name);
    if (address == nullptr) {
        fail(ErrorCode::DeviceUnavailable, "{} is too old: it has no {}", what_, name);
    }
    return address;
}

} // namespace gpuconv
