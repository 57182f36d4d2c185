#include "backend/vulkan/compiler.hpp"

#include "support/fail.hpp"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>

#include <memory>

namespace gpuconv::backend::vulkan {

std::string compilerVersion() {
    return fmt::format("glslang {}.{}.{}", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR,
                       GLSLANG_VERSION_PATCH);
}

std::string compileGlsl(const std::string& name, const std::string& text) {
    // glslang counts its initialisations, and this one is never undone. So a program that also uses glslang
    // cannot shut it down while gpuconv needs it.
    static const bool started = glslang_initialize_process() != 0;
    if (!started) {
        fail(ErrorCode::DeviceUnavailable, "{} could not start", compilerVersion());
    }

    constexpr int rules = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT;
    const glslang_input_t input{.language = GLSLANG_SOURCE_GLSL,
                                .stage = GLSLANG_STAGE_COMPUTE,
                                .client = GLSLANG_CLIENT_VULKAN,
                                .client_version = GLSLANG_TARGET_VULKAN_1_1,
                                .target_language = GLSLANG_TARGET_SPV,
                                .target_language_version = GLSLANG_TARGET_SPV_1_3,
                                .code = text.c_str(),
                                .default_version = 450,
                                .default_profile = GLSLANG_NO_PROFILE,
                                .messages = GLSLANG_MSG_DEFAULT_BIT,
                                .resource = glslang_default_resource()};
    const auto refuse = [&](const char* log) {
        fail(ErrorCode::CompileFailed, "glslang rejected the kernel {}:\n{}", name, log);
    };

    const std::unique_ptr<glslang_shader_t, decltype(&glslang_shader_delete)> shader(
        glslang_shader_create(&input), glslang_shader_delete);
    if (glslang_shader_preprocess(shader.get(), &input) == 0 ||
        glslang_shader_parse(shader.get(), &input) == 0) {
        refuse(glslang_shader_get_info_log(shader.get()));
    }

    const std::unique_ptr<glslang_program_t, decltype(&glslang_program_delete)> program(
        glslang_program_create(), glslang_program_delete);
    glslang_program_add_shader(program.get(), shader.get());
    if (glslang_program_link(program.get(), rules) == 0) {
        refuse(glslang_program_get_info_log(program.get()));
    }

    // glslang's optimiser is off, because the driver optimises the SPIR-V anyway.
    glslang_spv_options_t options{.disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
    return {reinterpret_cast<const char*>(glslang_program_SPIRV_get_ptr(program.get())),
            glslang_program_SPIRV_get_size(program.get()) * sizeof(unsigned)};
}

} // namespace gpuconv::backend::vulkan
