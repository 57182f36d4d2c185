#pragma once

#include <string>

namespace gpuconv::backend::vulkan {

std::string compilerVersion();

/// The bytes of SPIR-V 1.3 for a compute shader in GLSL. Throws `CompileFailed`.
std::string compileGlsl(const std::string& name, const std::string& text);

} // namespace gpuconv::backend::vulkan
