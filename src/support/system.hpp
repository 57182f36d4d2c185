#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>

/// The calls that differ between operating systems, behind one interface.
namespace gpuconv {

enum class OperatingSystem { Linux, MacOs, Windows };

OperatingSystem operatingSystem();

/// The value of an environment variable, or nothing if it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

/// The folder where the user's programs keep files that they can make again, such as ~/.cache. It need not
/// exist yet.
std::optional<std::filesystem::path> userCacheFolder();

/// The folder where the user's programs keep files that they cannot make again, such as ~/.local/share.
std::optional<std::filesystem::path> userDataFolder();

/// Registers a function to be called in the child after each `fork`. It does nothing on Windows.
void callInForkedChild(void (*function)());

/// A library loaded at run time. Its destructor does not unload it: drivers leave threads and exit
/// handlers behind.
class SharedLibrary {
public:
    /// Loads the first candidate that can be loaded; a bare file name is looked for in the system's usual
    /// places. If none loads, it throws `DeviceUnavailable`, naming `what` and the reason that the first
    /// candidate failed.
    SharedLibrary(const std::string& what, std::span<const std::filesystem::path> candidates);

    /// Loads a library by its path, so that another library that asks for it by its bare name finds it. A
    /// failure is ignored.
    static void preload(const std::filesystem::path& file);

    /// Gives a library if the process has loaded it already. This never loads one.
    static std::optional<SharedLibrary> ifLoaded(const std::filesystem::path& file);

    /// Whether this library, or one that it depends on, has a function of this name.
    bool has(const char* name) const;

    /// Points `function` at the library's function of this name. Throws `DeviceUnavailable` if there is none.
    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(symbol(name));
    }

    /// The file that defines a function, which may be that of a library that this one depends on.
    std::filesystem::path fileOf(const char* name) const;

    /// Gives up this reference to the library, whose functions may then no longer be called. It is safe only
    /// for a library that has started nothing, such as a thread.
    void unload();

private:
    SharedLibrary(std::string what, void* handle) : what_(std::move(what)), handle_(handle) {}

    void* symbol(const char* name) const;

    std::string what_;
    void* handle_ = nullptr;
};

} // namespace gpuconv
