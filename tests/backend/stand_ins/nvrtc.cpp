// Stands in for NVRTC of the version MAJOR.MINOR. What it compiles says only who compiled it, and to what.

#include "succeeds.hpp"

#include <array>
#include <cstddef>
#include <cstdio>
#include <cstring>

namespace {

constexpr std::array architectures =
    MAJOR == 12 ? std::array{50, 70, 75, 80, 90} : std::array{75, 80, 90, 100, 120};

constexpr std::size_t imageBytes = 16;

int writeImage(char* image, const char* kind) {
    std::snprintf(image, imageBytes, "%d %s", 1000 * MAJOR + 10 * MINOR, kind);
    return 0;
}

int writeImageSize(std::size_t* bytes) {
    *bytes = imageBytes;
    return 0;
}

} // namespace

extern "C" {

int nvrtcVersion(int* major, int* minor) {
    *major = MAJOR;
    *minor = MINOR;
    return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
    *count = architectures.size();
    return 0;
}

int nvrtcGetSupportedArchs(int* supported) {
    std::memcpy(supported, architectures.data(), sizeof(architectures));
    return 0;
}

const char* nvrtcGetErrorString() {
    return "stand-in error";
}
int nvrtcGetCUBINSize(void* /*program*/, std::size_t* bytes) {
    return writeImageSize(bytes);
}
int nvrtcGetPTXSize(void* /*program*/, std::size_t* bytes) {
    return writeImageSize(bytes);
}
int nvrtcGetCUBIN(void* /*program*/, char* image) {
    return writeImage(image, "cubin");
}
int nvrtcGetPTX(void* /*program*/, char* image) {
    return writeImage(image, "ptx");
}

SUCCEEDS(nvrtcCreateProgram)
SUCCEEDS(nvrtcDestroyProgram)
SUCCEEDS(nvrtcCompileProgram)
SUCCEEDS(nvrtcGetProgramLogSize)
SUCCEEDS(nvrtcGetProgramLog)
}
