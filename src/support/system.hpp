#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

/// All that differs between operating systems.
namespace gpuconv {

enum class OperatingSystem { Linux, MacOs, Windows };

OperatingSystem operatingSystem();

/// Nothing if the variable is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

/// Where the user's programs keep what they can make again. It need not exist yet.
std::optional<std::filesystem::path> userCacheFolder();

/// Where they keep what they cannot.
std::optional<std::filesystem::path> userDataFolder();

/// Has a function called in the child after each `fork`, on a system that has that call.
void callInForkedChild(void (*function)());

/// A library loaded at run time. Its destructor does not unload it: drivers leave threads and exit
/// handlers behind.
class SharedLibrary {
public:
    /// Loads the first candidate that can be loaded; a bare file name is looked for in the system's usual
    /// places. Else it throws `DeviceUnavailable`, naming `what` and the reason for the first candidate.
    SharedLibrary(const std::string& what, std::span<const std::filesystem::path> candidates);

    /// Loads a library that another one will ask for by its bare name, if it is there.
    static void preload(const std::filesystem::path& file);

    /// A library that is in the process already. It loads nothing.
    static std::optional<SharedLibrary> ifLoaded(const std::filesystem::path& file);

    /// Whether it, or a library that it needs, has such a function.
    bool has(const char* name) const;

    /// Throws `DeviceUnavailable` if there is no such function.
    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(symbol(name));
    }

    /// The file that defines a function.
    std::filesystem::path fileOf(const char* name) const;

    /// Gives up this reference, to a library that has started nothing. Its functions may no longer be called.
    void unload();

private:
    SharedLibrary(std::string what, void* handle) : what_(std::move(what)), handle_(handle) {}

    void* symbol(const char* name) const;

    std::string what_;
    void* handle_ = nullptr;
};

} // namespace gpuconv
