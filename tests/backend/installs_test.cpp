// Which GPU and which compiler are taken, among the stand-in libraries. A process makes such a choice once,
// so each case runs in a child. The stand-in driver and NVRTC 13.90 are on the library path.

#include "api/device_in_turn.hpp"
#include "support/fixtures.hpp"
#include "support/system.hpp"

#include <gpuconv/gpuconv.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

namespace gpuconv::test {
namespace {

using Variables = std::map<std::string, std::string>;

std::string standIn(const std::string& path) {
    return (std::filesystem::path(GPUCONV_STAND_INS) / path).string();
}

std::string pipPackages() {
    return standIn("venv/lib/python3.12/site-packages");
}

/// What `report` returns or throws, in a process of its own that has only these of the variables that matter.
std::string inProcessWith(const Variables& variables, const std::function<std::string()>& report) {
    const ScratchFolder folder;
    const std::filesystem::path file = folder.path() / "report";
    const pid_t child = fork();
    if (child == 0) {
        for (const char* name : {"CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "VIRTUAL_ENV", "CONDA_PREFIX",
                                 "GPUCONV_DEVICE", "GPUCONV_LIMITS"}) {
            unsetenv(name);
        }
        for (const auto& [name, value] : variables) {
            setenv(name.c_str(), value.c_str(), 1);
        }
        try {
            std::ofstream(file) << report();
        } catch (const Error& error) {
            std::ofstream(file) << (error.code() == ErrorCode::DeviceUnavailable ? "unavailable: "
                                                                                 : "error: ")
                                << error.what();
        }
        std::_Exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    REQUIRE(status == 0);

    std::ifstream stream(file);
    return {std::istreambuf_iterator<char>(stream), {}};
}

template <class... Arguments>
int account(const char* name, Arguments... arguments) {
    int (*read)(Arguments...) = nullptr;
    const std::filesystem::path driver = "libcuda.so.1";
    SharedLibrary("the stand-in driver", {&driver, 1}).bind(read, name);
    return read(arguments...);
}

/// How often each of the first cards was asked for a context, as in "0110".
std::string openings(int cards) {
    std::string counts;
    for (int card = 0; card < cards; ++card) {
        counts += std::to_string(account("standInOpenings", card));
    }
    return counts;
}

/// The compiler of a device, once the driver has loaded a plan's kernels from it.
std::string compilerAtWork(const std::string& id = "cuda") {
    const Device device = Device::open(id);
    const Fft plan(device, FftSpec(Type::ComplexFloat32, {16}));
    return device.info().compiler;
}

std::string nvrtcWith(const Variables& variables) {
    return inProcessWith(variables, [] { return compilerAtWork(); });
}

void checkSays(const std::string& report, std::initializer_list<std::string> parts) {
    for (const std::string& part : parts) {
        INFO("'" << part << "' is to be in: " << report);
        CHECK(report.find(part) != std::string::npos);
    }
}

} // namespace

TEST_CASE("NVRTC is found where pip and conda install it", "[.][installs]") {
    const std::string pip12 = "NVRTC 12.90 (" + pipPackages() + "/nvidia/cuda_nvrtc/lib/libnvrtc.so.12)";
    const std::string pip13 = "NVRTC 13.95 (" + pipPackages() + "/nvidia/cu13/lib/libnvrtc.so.13)";
    for (const char* environment : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        CHECK(nvrtcWith({{"STAND_IN_GPUS", "70"}, {environment, standIn("venv")}}) == pip12);
        CHECK(nvrtcWith({{"STAND_IN_GPUS", "90"}, {environment, standIn("venv")}}) == pip13);
    }
    checkSays(nvrtcWith({{"STAND_IN_GPUS", "70"}, {"CONDA_PREFIX", standIn("conda")}}), {"NVRTC 12.85 ("});

    CHECK(inProcessWith({{"STAND_IN_GPUS", "70"}}, [] {
              addSearchFolder(pipPackages());
              return compilerAtWork();
          }) == pip12);
    checkFails([] { addSearchFolder("site-packages"); }, invalid, "not an absolute path");
}

TEST_CASE("The named NVRTC comes first, then a loaded one, then the newest", "[.][installs]") {
    const auto afterLoadingCondas = [] {
        SharedLibrary::preload(standIn("conda/lib/libnvrtc.so.12"));
        return compilerAtWork();
    };
    checkSays(nvrtcWith({{"STAND_IN_GPUS", "90"}, {"CONDA_PREFIX", standIn("conda")}}), {"NVRTC 13.90 ("});
    checkSays(inProcessWith({{"STAND_IN_GPUS", "90"}}, afterLoadingCondas), {"NVRTC 12.85 ("});
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
        checkSays(
            inProcessWith({{"STAND_IN_GPUS", "90"}, {variable, standIn("toolkit")}}, afterLoadingCondas),
            {"NVRTC 12.80 ("});
    }
}

TEST_CASE("An NVRTC that does not fit the card or the driver is passed over", "[.][installs]") {
    const auto onMachine = [](const std::string& card, const std::string& driver) {
        return nvrtcWith({{"STAND_IN_GPUS", card},
                          {"STAND_IN_DRIVER", driver},
                          {"CUDA_HOME", pipPackages() + "/nvidia/cu13"},
                          {"VIRTUAL_ENV", standIn("venv")},
                          {"CONDA_PREFIX", standIn("conda")}});
    };
    checkSays(onMachine("90", "13000"), {"NVRTC 13.95 ("});
    checkSays(onMachine("70", "13000"), {"NVRTC 12.90 ("});
    checkSays(onMachine("90", "12020"), {"NVRTC 12.90 ("});

    // For a card that it does not know, NVRTC gives PTX, which a driver that is older by a minor version
    // refuses.
    checkSays(onMachine("99", "12870"), {"NVRTC 12.85 ("});
    checkSays(onMachine("99", "13920"), {"NVRTC 13.90 ("});
}

TEST_CASE("Each card of a process gets an NVRTC that fits it", "[.][installs]") {
    const std::string report =
        inProcessWith({{"STAND_IN_GPUS", "120,70"}, {"VIRTUAL_ENV", standIn("venv")}}, [] {
            const std::string first = compilerAtWork("cuda:0");
            return first + "; then " + compilerAtWork("cuda:1");
        });
    checkSays(report, {"NVRTC 13.95 (", "; then NVRTC 12.90 ("});
}

TEST_CASE("An NVRTC that is not taken does not stay loaded under its name", "[.][installs]") {
    const std::string report = inProcessWith({{"STAND_IN_GPUS", "90"}, {"VIRTUAL_ENV", standIn("venv")}}, [] {
        compilerAtWork();
        const auto loaded = SharedLibrary::ifLoaded("libnvrtc.so.13");
        return loaded ? loaded->fileOf("nvrtcVersion").string() : "";
    });
    CHECK(report == pipPackages() + "/nvidia/cu13/lib/libnvrtc.so.13");
}

TEST_CASE("If no NVRTC fits, the error says what is wrong with each", "[.][installs]") {
    const ScratchFolder broken;
    std::filesystem::create_directory(broken.path() / "lib");
    std::ofstream(broken.path() / "lib/libnvrtc.so.12") << "no library";

    checkSays(nvrtcWith({{"STAND_IN_GPUS", "20"}, {"CUDA_HOME", broken.path().string()}}),
              {"unavailable: no NVRTC fits: ", "path/libnvrtc.so.13) no longer compiles for sm_20",
               broken.path().string() + "/lib/libnvrtc.so.12 could not be loaded", "set CUDA_HOME"});
    checkSays(nvrtcWith({{"STAND_IN_GPUS", "90"}, {"STAND_IN_DRIVER", "10020"}}),
              {"unavailable: ", "is too new for the driver, which is for CUDA 10.2"});
}

TEST_CASE("A GPU that does not open is passed over, with its reason", "[.][installs]") {
    const Variables machine{{"STAND_IN_GPUS", "90b,90p,90f,20,90x,90x"}};
    const auto describe = [](const Device& device) {
        return "took " + device.info().id + " after " + openings(6) + "\n" + device.info().whyFallback;
    };
    for (const std::string& report :
         {inProcessWith(machine, [&] { return describe(Device::open()); }),
          inProcessWith(machine, [&] { return describe(Device::open("cuda")); })}) {
        checkSays(report,
                  {"took cuda:4 after 101010", "\ncuda:0 (Stand-in sm_90): the GPU is in exclusive mode",
                   "\ncuda:1 (Stand-in sm_90): the GPU's compute mode is \"prohibited\"", "out of memory",
                   "\ncuda:3 (Stand-in sm_20): no NVRTC fits"});
    }
    checkSays(inProcessWith(machine, [&] { return describe(Device::open("cuda:0")); }),
              {"unavailable: the GPU is in exclusive mode, and busy with another process"});
    checkSays(nvrtcWith({{"STAND_IN_GPUS", "90b,80b"}}), {"unavailable: ", "\ncuda:0 (", "\ncuda:1 ("});
}

TEST_CASE("A process that takes its turn opens no GPU but its own", "[.][installs]") {
    const auto inTurn = [](const std::string& cards, int turn, const std::string& named = "") {
        return inProcessWith({{"STAND_IN_GPUS", cards}, {"GPUCONV_DEVICE", named}}, [&] {
            const std::string id = deviceInTurn(turn).info().id;
            return id + " after " + openings(3);
        });
    };
    CHECK(inTurn("90x,90x,90x", 2) == "cuda:2 after 001");
    CHECK(inTurn("90x,90x,90x", 1, "cuda") == "cuda:1 after 010");
    CHECK(inTurn("90x,90x,90x", 1, "cuda:2") == "cuda:2 after 001");
    CHECK(inTurn("90,90,90", 4) == "cuda:1 after 010");
    CHECK(inTurn("90x,90x,90b", 2) == "cuda:0 after 101");
    CHECK(inTurn("90p,90,90", 1) == "cuda:2 after 001");
    CHECK(inTurn("20,90,90", 1) == "cuda:2 after 001");
    checkSays(inTurn("90b,90b,90b", 1), {"unavailable: no device could be opened", "exclusive mode"});
}

TEST_CASE("The driver's limit on threads costs one rejected plan, and nothing leaks", "[.][installs]") {
    const std::string report = inProcessWith({{"STAND_IN_GPUS", "90"}, {"STAND_IN_THREADS", "32"}}, [] {
        std::string counts;
        {
            const Device device = Device::open();
            for (const std::int64_t length : {4096, 2048}) {
                const int before = account("standInLoadedModules");
                const Fft plan(device, FftSpec(Type::ComplexFloat32, {4096, length}).axes({1}));
                const int loaded = account("standInLoadedModules") - before;
                counts += loaded > plan.info().launches() ? "rejected, " : "accepted, ";
            }
        }
        return counts + std::to_string(account("standInLiveObjects")) + " left";
    });
    CHECK(report == "rejected, accepted, 0 left");
}

TEST_CASE("The ROCm in PyTorch's wheel is found, though its names have no version", "[.][rocm-wheel]") {
    const std::string libraries = pipPackages() + "/torch/lib";
    const std::string expected = "hiprtc 7.1 (" + libraries + "/libhiprtc.so)";
    CHECK(inProcessWith({}, [&] {
              SharedLibrary::preload(libraries + "/libamdhip64.so");
              return Device::open("hip").info().compiler;
          }) == expected);
    CHECK(inProcessWith({}, [] {
              addSearchFolder(pipPackages());
              return Device::open("hip").info().compiler;
          }) == expected);
}

} // namespace gpuconv::test
