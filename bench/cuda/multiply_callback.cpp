#include "cuda/multiply_callback.hpp"

#include "cuda/storage.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <array>
#include <memory>

namespace gpuconv::bench {

namespace {

// cuFFT declares the function with C++ linkage, so the parameter types must be exactly these. Bank and tensor
// rows ignore the transform's input, which cuFFT may overwrite.
constexpr std::string_view productSource = R"(
__device__ {complex} loadProduct(void* input, unsigned long long offset, void* callerInfo, void* shared) {{
    const {complex}* factors = static_cast<const {complex}*>(callerInfo);
    const {complex}* many = {isBank} ? factors : static_cast<const {complex}*>(input);
    const {complex}* one = {isBank} ? factors + {keptOffset} : factors;

    const unsigned index = static_cast<unsigned>(offset);
    const {complex} a = many[index];
    const {complex} b = __ldg(one + index % {period}u);
    return {complex}{{a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}};
}}
)";

constexpr std::string_view tensorSource = R"(
__device__ {complex} loadProduct(void* input, unsigned long long offset, void* callerInfo, void* shared) {{
    const unsigned row = static_cast<unsigned>(offset) / {period}u;
    const {complex}* tensor = static_cast<const {complex}*>(callerInfo) + static_cast<unsigned>(offset) % {period}u;
    const {complex}* vector = tensor + {keptOffset};

    {complex} sum{{0, 0}};
#pragma unroll
    for (unsigned column = 0; column < 3; ++column) {{
        const unsigned entry = row + column + (row != 0 && column != 0);
        const {complex} a = __ldg(vector + column * {period}u);
        const {complex} b = __ldg(tensor + entry * {period}u);
        sum.x += a.x * b.x - a.y * b.y;
        sum.y += a.x * b.y + a.y * b.x;
    }}
    return sum;
}}
)";

void checkNvrtc(nvrtcResult status) {
    if (status != NVRTC_SUCCESS) {
        throw std::runtime_error(
            fmt::format("NVRTC could not compile the callback: {}", nvrtcGetErrorString(status)));
    }
}

std::string compileToLto(const std::string& source, int architecture) {
    nvrtcProgram program = nullptr;
    checkNvrtc(nvrtcCreateProgram(&program, source.c_str(), "callback.cu", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);

    const std::string target = fmt::format("--gpu-architecture=compute_{}", architecture);
    const std::array flags{target.c_str(), "--std=c++17", "--relocatable-device-code=true", "-dlto"};
    checkNvrtc(nvrtcCompileProgram(program, flags.size(), flags.data()));

    std::size_t bytes = 0;
    checkNvrtc(nvrtcGetLTOIRSize(program, &bytes));
    std::string code(bytes, '\0');
    checkNvrtc(nvrtcGetLTOIR(program, code.data()));
    return code;
}

} // namespace

LoadCallback multiplyCallback(const Row& row, void* kernelSpectrum, int architecture) {
    const std::string source = fmt::format(
        fmt::runtime(row.form == Form::Tensor ? tensorSource : productSource),
        fmt::arg("complex", row.isDouble() ? "double2" : "float2"),
        fmt::arg("isBank", row.form == Form::Bank), fmt::arg("keptOffset", keptSpectrumOffset(row)),
        fmt::arg("period", volume(row.spectrumGrid())));
    return {"loadProduct", compileToLto(source, architecture), kernelSpectrum};
}

} // namespace gpuconv::bench
