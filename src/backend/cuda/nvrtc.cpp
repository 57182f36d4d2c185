#include "backend/cuda/nvrtc.hpp"

#include "support/fail.hpp"
#include "support/installs.hpp"
#include "support/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace gpuconv::backend::cuda {

namespace fs = std::filesystem;

namespace {

constexpr int oldestMajor = 11;
constexpr int newestKnownMajor = 13;

int majorOf(int version) {
    return version / 1000;
}

int minorOf(int version) {
    return version % 1000 / 10;
}

bool isOnWindows() {
    return operatingSystem() == OperatingSystem::Windows;
}

/// The name of NVRTC's library file. All releases of one major version share it, though in CUDA 11 only those
/// from 11.2 on.
fs::path fileNameOf(int major) {
    if (isOnWindows()) {
        return fmt::format("nvrtc64_{}{}_0.dll", major, major == oldestMajor ? 2 : 0);
    }
    return fmt::format("libnvrtc.so.{}{}", major, major == oldestMajor ? ".2" : "");
}

/// The NVRTC files of one major version that exist under `roots`. A root may be a CUDA toolkit, a conda
/// environment or a folder of Python packages.
std::vector<fs::path> filesUnder(const std::vector<fs::path>& roots, int major) {
    const std::string wheel = major <= 12 ? "nvidia/cuda_nvrtc" : fmt::format("nvidia/cu{}", major);
    std::vector<fs::path> files;
    for (const fs::path& root : roots) {
        for (const fs::path& prefix : {root, root / "Library", root / wheel}) {
            for (const char* folder : {"lib64", "lib", "bin/x64", "bin/x86_64", "bin"}) {
                if (const fs::path file = prefix / folder / fileNameOf(major); isFile(file)) {
                    files.push_back(file);
                }
            }
        }
    }
    return files;
}

std::vector<fs::path> namedToolkits() {
    std::vector<fs::path> toolkits;
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        if (const auto folder = environmentVariable(variable)) {
            toolkits.emplace_back(*folder);
        }
    }
    return toolkits;
}

std::vector<fs::path> otherInstalls() {
    std::vector<fs::path> roots;
    for (const std::vector<fs::path>& more :
         {addedSearchFolders(), environmentFolders(), entriesStartingWith("/usr/local", "cuda"),
          entriesStartingWith("/opt", "cuda")}) {
        roots.insert(roots.end(), more.begin(), more.end());
    }
    return roots;
}

fs::path withoutLinks(const fs::path& file) {
    std::error_code ignored;
    return fs::weakly_canonical(file, ignored);
}

Nvrtc bindNvrtc(const SharedLibrary& library) {
    Nvrtc::Result (*getVersion)(int* major, int* minor) = nullptr;
    Nvrtc::Result (*countArchitectures)(int* count) = nullptr;
    Nvrtc::Result (*getArchitectures)(int* architectures) = nullptr;
    library.bind(getVersion, "nvrtcVersion");
    library.bind(countArchitectures, "nvrtcGetNumSupportedArchs");
    library.bind(getArchitectures, "nvrtcGetSupportedArchs");

    Nvrtc api{};
    library.bind(api.getErrorString, "nvrtcGetErrorString");
    library.bind(api.createProgram, "nvrtcCreateProgram");
    library.bind(api.destroyProgram, "nvrtcDestroyProgram");
    library.bind(api.compileProgram, "nvrtcCompileProgram");
    library.bind(api.log.getSize, "nvrtcGetProgramLogSize");
    library.bind(api.log.get, "nvrtcGetProgramLog");
    library.bind(api.cubin.getSize, "nvrtcGetCUBINSize");
    library.bind(api.cubin.get, "nvrtcGetCUBIN");
    library.bind(api.ptx.getSize, "nvrtcGetPTXSize");
    library.bind(api.ptx.get, "nvrtcGetPTX");

    int major = 0;
    int minor = 0;
    api.check(getVersion(&major, &minor));
    api.version = 1000 * major + 10 * minor;

    int count = 0;
    api.check(countArchitectures(&count));
    api.architectures.resize(count);
    api.check(getArchitectures(api.architectures.data()));
    api.file = library.fileOf("nvrtcVersion");
    return api;
}

/// Loads the builtins library that lies beside an NVRTC. NVRTC opens it by its bare file name, which fails
/// unless it is on the search path or already loaded.
void preloadBuiltins(const Nvrtc& nvrtc) {
    const int major = majorOf(nvrtc.version);
    const int minor = minorOf(nvrtc.version);
    const std::string builtins = isOnWindows() ? fmt::format("nvrtc-builtins64_{}{}.dll", major, minor)
                                               : fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    SharedLibrary::preload(nvrtc.file.parent_path() / builtins);
}

/// Searches for an NVRTC that fits one GPU architecture and one driver version. It unloads each NVRTC that it
/// does not choose. Otherwise a library that later asks for the same file name, as PyTorch does, would be
/// given that copy instead of its own.
class NvrtcSearch {
public:
    NvrtcSearch(int architecture, int driverVersion)
        : architecture_(architecture), driverVersion_(driverVersion) {}

    Nvrtc run() {
        searchEachMajor([&](int major) { considerFiles(filesUnder(namedToolkits(), major)); });
        searchEachMajor([&](int major) {
            if (const auto loaded = SharedLibrary::ifLoaded(fileNameOf(major))) {
                consider(*loaded);
            }
        });
        searchEachMajor([&](int major) {
            considerFiles({fileNameOf(major)});
            considerFiles(filesUnder(otherInstalls(), major));
        });
        if (!best_) {
            fail(ErrorCode::DeviceUnavailable, "no NVRTC {}; {}",
                 faults_.empty() ? "was found" : "fits" + faults_, advice());
        }
        preloadBuiltins(best_->api);
        return best_->api;
    }

private:
    struct Candidate {
        SharedLibrary library;
        Nvrtc api;
    };

    /// Calls `search` for each major version, from the newest down, until an NVRTC that fits has been found.
    template <class Search>
    void searchEachMajor(const Search& search) {
        const int newest = std::max(newestKnownMajor, majorOf(driverVersion_));
        for (int major = newest; major >= oldestMajor && !best_; --major) {
            search(major);
        }
    }

    void considerFiles(const std::vector<fs::path>& files) {
        for (const fs::path& file : files) {
            if (file.has_parent_path() && seen_.contains(withoutLinks(file))) {
                continue;
            }
            try {
                consider(SharedLibrary(file.string(), {&file, 1}));
            } catch (const Error& error) {
                // A bare name that does not load is simply not installed.
                if (file.has_parent_path()) {
                    note(error.what());
                }
            }
        }
    }

    /// Keeps the library if it fits and is newer than the best so far, and otherwise unloads it.
    void consider(SharedLibrary library) {
        try {
            Nvrtc api = bindNvrtc(library);
            const bool isNew = seen_.insert(withoutLinks(api.file)).second;
            if (const std::string fault = whyUnfit(api); !fault.empty()) {
                if (isNew) {
                    note(api.name() + " " + fault);
                }
            } else if (!best_ || api.version > best_->api.version) {
                if (best_) {
                    best_->library.unload();
                }
                best_ = Candidate{library, std::move(api)};
                return;
            }
        } catch (const Error& error) {
            note(error.what());
        }
        library.unload();
    }

    /// Why this NVRTC cannot be used, or an empty string if it can. A driver loads cubins from any NVRTC up
    /// to its own major version, but no PTX from an NVRTC that is newer than itself.
    std::string whyUnfit(const Nvrtc& api) const {
        const int known = api.nearestKnown(architecture_);
        if (known == 0) {
            return fmt::format("no longer compiles for sm_{}", architecture_);
        }
        const bool isTooNew = known == architecture_ ? majorOf(api.version) > majorOf(driverVersion_)
                                                     : api.version > driverVersion_;
        if (driverVersion_ != 0 && isTooNew) {
            return fmt::format("is too new for the driver, which is for CUDA {}",
                               versionText(driverVersion_));
        }
        return {};
    }

    /// Adds the reason for a rejection to the error message, but only once: several steps of the search may
    /// find the same file.
    void note(const std::string& fault) {
        if (faults_.find(fault) == std::string::npos) {
            faults_ += (faults_.empty() ? ": " : "; ") + fault;
        }
    }

    /// Tells the user what to install for this GPU and driver.
    std::string advice() const {
        constexpr int oldestCardOfCuda12 = 50;
        constexpr int oldestCardOfCuda13 = 75;
        if (architecture_ < oldestCardOfCuda12 || majorOf(driverVersion_) == oldestMajor) {
            return "install a CUDA toolkit from 11.2 to 11.8, and set CUDA_HOME to it";
        }
        const bool needs12 = architecture_ < oldestCardOfCuda13 || majorOf(driverVersion_) == 12;
        return fmt::format("run \"pip install {}\" in the active environment, or install the CUDA {} toolkit "
                           "and set CUDA_HOME to it",
                           needs12 ? "nvidia-cuda-nvrtc-cu12" : "nvidia-cuda-nvrtc==13.*", needs12 ? 12 : 13);
    }

    int architecture_;
    int driverVersion_;
    std::optional<Candidate> best_;
    std::set<fs::path> seen_;
    std::string faults_;
};

} // namespace

void Nvrtc::check(Result result) const {
    if (result != Result::Success) {
        fail(ErrorCode::CompileFailed, "NVRTC failed: {}", getErrorString(result));
    }
}

int Nvrtc::nearestKnown(int architecture) const {
    int nearest = 0;
    for (const int known : architectures) {
        if (known <= architecture) {
            nearest = std::max(nearest, known);
        }
    }
    return nearest;
}

std::string Nvrtc::name() const {
    return fmt::format("NVRTC {} ({})", versionText(version), file.string());
}

const Nvrtc& nvrtcFor(int architecture, int driverVersion) {
    // The table of choices is never destroyed, so that a plan can still be made during process exit.
    struct Choices {
        std::mutex mutex;
        std::map<std::pair<int, int>, Nvrtc> byCardAndDriver;
    };
    static Choices& choices = *new Choices;

    const std::scoped_lock lock(choices.mutex);
    const std::pair key(architecture, driverVersion);
    if (!choices.byCardAndDriver.contains(key)) {
        choices.byCardAndDriver.emplace(key, NvrtcSearch(architecture, driverVersion).run());
    }
    return choices.byCardAndDriver.at(key);
}

std::string versionText(int version) {
    return fmt::format("{}.{}", majorOf(version), minorOf(version));
}

} // namespace gpuconv::backend::cuda
