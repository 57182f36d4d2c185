// Records a convolution into a program's own command buffer, on its own buffer.

#include "application.hpp"

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/vulkan.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

namespace gc = gpuconv;

int main() try {
    Application app;
    if (!app.start(10)) {
        std::cout << "There is no Vulkan device.\n";
        return 77;
    }
    std::ranges::copy(std::vector<float>{1, 2, 3, 4, 5}, app.values.begin());

    const gc::Device device = gc::vulkan::device({.instance = app.instance,
                                                  .physicalDevice = app.physicalDevice,
                                                  .device = app.device,
                                                  .queue = app.queue,
                                                  .queueFamily = app.queueFamily});
    gc::Convolution conv(device, gc::ConvolutionSpec(gc::Type::Float32, {5}, {3}).mode(gc::Mode::Same));
    conv.setKernel(std::vector<float>{1, 10, 100});

    // The recording must live until the commands have run.
    const gc::vulkan::Recording recording = gc::vulkan::record(device, app.commands);
    conv.apply(gc::vulkan::view(device, {app.buffer, 0}, gc::Type::Float32, 5),
               gc::vulkan::view(device, {app.buffer, 5}, gc::Type::Float32, 5),
               gc::ApplyOptions().stream(recording.stream()));

    // The barrier from gpuconv's writes to their next use is the caller's.
    const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_SHADER_WRITE_BIT,
                                  VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(app.commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, nullptr, 0, nullptr);
    app.submitAndWait();

    std::vector<long> result;
    for (const float value : app.values.subspan(5)) {
        std::cout << result.emplace_back(std::lround(value)) << '\n';
    }
    return result == std::vector<long>{12, 123, 234, 345, 450} ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
