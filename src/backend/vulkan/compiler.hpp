#pragma once

#include <string>

namespace gpuconv::backend::vulkan {

std::string compilerVersion();

/// Compiles a GLSL compute shader, and returns the bytes of its SPIR-V 1.3. Throws `CompileFailed`, with
/// `name` in the message.
std::string compileGlsl(const std::string& name, const std::string& text);

} // namespace gpuconv::backend::vulkan
