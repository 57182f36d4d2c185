// Stands in for NVIDIA's driver. It reports cards and keeps accounts, but has no memory and runs no kernel.
//
// STAND_IN_GPUS       The architecture of each card, with commas between. A letter after it gives its state:
//                     `x` exclusive, `b` exclusive and busy, `p` prohibited, `f` full. As in "90b,90x".
// STAND_IN_DRIVER     The driver's version, such as 12040. The default loads any kernel.
// STAND_IN_THREADS    The threads that it allows each kernel, if that is fewer than the cards state.

#include "succeeds.hpp"

#include <array>
#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int outOfMemory = 2;
constexpr int deviceUnavailable = 46;
constexpr int invalidDevice = 101;
constexpr int invalidImage = 200;
constexpr int unknownError = 999;

struct Card {
    int architecture = 0;
    char state = '\0';
    int openings = 0; ///< Attempts to make a context, failed ones too.
};

struct Machine {
    Machine() {
        for (char* text = std::getenv("STAND_IN_GPUS"); text != nullptr; ++count) {
            cards.at(count).architecture = static_cast<int>(std::strtol(text, &text, 10));
            cards.at(count).state = *text;
            text = std::strchr(text, ',');
            text = text != nullptr ? text + 1 : nullptr;
        }
    }

    std::array<Card, 8> cards;
    int count = 0;
};

Machine& machine() {
    static Machine only;
    return only;
}

int numberIn(const char* variable, int otherwise) {
    const char* const text = std::getenv(variable);
    return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

int driverVersion() {
    return numberIn("STAND_IN_DRIVER", 13990);
}

int computeModeOf(const Card& card) {
    if (card.state == 'p') {
        return 2;
    }
    return card.state == 'x' || card.state == 'b' ? 3 : 0;
}

std::atomic<int> liveObjects = 0;
std::atomic<int> loadedModules = 0;
std::atomic<std::uintptr_t> nextHandle = 0;
thread_local void* currentContext = nullptr;

int create(std::uintptr_t* handle) {
    ++liveObjects;
    *handle = nextHandle += std::uintptr_t{1} << 32;
    return 0;
}

int destroy() {
    --liveObjects;
    return 0;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

int standInOpenings(int device) {
    return machine().cards.at(device).openings;
}
int standInLiveObjects() {
    return liveObjects;
}
int standInLoadedModules() {
    return loadedModules;
}

int cuDriverGetVersion(int* version) {
    *version = driverVersion();
    return 0;
}

int cuGetErrorName(int /*status*/, const char** name) {
    *name = "STAND_IN_ERROR";
    return 0;
}

int cuGetErrorString(int status, const char** text) {
    *text = status == outOfMemory ? "out of memory" : "refused";
    return 0;
}

int cuDeviceGetCount(int* count) {
    *count = machine().count;
    return 0;
}

int cuDeviceGet(int* device, int ordinal) {
    *device = ordinal;
    return ordinal < machine().count ? 0 : invalidDevice;
}

int cuDeviceGetName(char* name, int capacity, int device) {
    std::snprintf(name, capacity, "Stand-in sm_%d", machine().cards.at(device).architecture);
    return 0;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
    *bytes = std::size_t{16} << 30;
    return 0;
}

/// `attribute` is a `CUdevice_attribute`.
int cuDeviceGetAttribute(int* value, int attribute, int device) {
    const Card& card = machine().cards.at(device);
    switch (attribute) {
        case 1: *value = 1024; break;   // Threads of a block.
        case 10: *value = 32; break;    // Threads of a warp.
        case 16: *value = 80; break;    // Multiprocessors.
        case 39: *value = 2048; break;  // Threads of a multiprocessor.
        case 8:                         // Shared memory of a block,
        case 81:                        // and of a multiprocessor,
        case 82: *value = 65536; break; // and the registers of one.
        case 20: *value = computeModeOf(card); break;
        case 75: *value = card.architecture / 10; break;
        case 76: *value = card.architecture % 10; break;
        default: *value = 0;
    }
    return 0;
}

int cuDevicePrimaryCtxRetain(std::uintptr_t* context, int device) {
    Card& card = machine().cards.at(device);
    ++card.openings;
    switch (card.state) {
        case 'b': return deviceUnavailable;
        case 'p': return unknownError;
        case 'f': return outOfMemory;
        default: return create(context);
    }
}

int cuCtxGetCurrent(void** context) {
    *context = currentContext;
    return 0;
}

int cuCtxSetCurrent(void* context) {
    currentContext = context;
    return 0;
}

/// A stand-in compiler's image is its version and "cubin" or "ptx". Any other image is a real compiler's.
int cuModuleLoadData(std::uintptr_t* module, const char* image) {
    char* kind = nullptr;
    const long version = std::strtol(image, &kind, 10);
    const bool isPtx = std::strcmp(kind, " ptx") == 0;
    if (isPtx ? version > driverVersion() : version / 1000 > driverVersion() / 1000) {
        return invalidImage;
    }
    ++loadedModules;
    return create(module);
}

int cuFuncGetAttribute(int* value, int attribute, void* /*function*/) {
    constexpr int maxThreadsPerBlock = 0;
    *value = attribute == maxThreadsPerBlock ? numberIn("STAND_IN_THREADS", 1024) : 0;
    return 0;
}

int cuMemAlloc_v2(std::uintptr_t* address) {
    return create(address);
}
int cuStreamCreate(std::uintptr_t* stream) {
    return create(stream);
}
int cuEventCreate(std::uintptr_t* event) {
    return create(event);
}
int cuDevicePrimaryCtxRelease_v2() {
    return destroy();
}
int cuModuleUnload() {
    return destroy();
}
int cuMemFree_v2() {
    return destroy();
}
int cuStreamDestroy_v2() {
    return destroy();
}
int cuEventDestroy_v2() {
    return destroy();
}
int cuMemAllocHost_v2() {
    return outOfMemory;
}

SUCCEEDS(cuInit)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxGetDevice)
SUCCEEDS(cuMemGetInfo_v2)
SUCCEEDS(cuMemFreeHost)
SUCCEEDS(cuMemcpyHtoDAsync_v2)
SUCCEEDS(cuMemcpyDtoDAsync_v2)
SUCCEEDS(cuMemcpyDtoHAsync_v2)
SUCCEEDS(cuModuleGetFunction)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuLaunchKernel)
SUCCEEDS(cuStreamGetCtx)
SUCCEEDS(cuStreamGetCaptureInfo)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuEventSynchronize)
}
// NOLINTEND(readability-identifier-naming)
