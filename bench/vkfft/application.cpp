#include "vkfft/application.hpp"

#include <fstream>
#include <iterator>

namespace gpuconv::bench::vkfft {

namespace {

void check(VkFFTResult result, const std::string& outcome) {
    if (result != VKFFT_SUCCESS) {
        throw std::runtime_error(outcome + " (status " + std::to_string(result) + ")");
    }
}

} // namespace

Application::Application(VkFFTConfiguration configuration, const std::filesystem::path& binary) {
    std::ifstream file(binary, std::ios::binary);
    std::string kernels(std::istreambuf_iterator<char>(file), {});
    configuration.saveApplicationToString = kernels.empty() ? 1 : 0;
    configuration.loadApplicationFromString = kernels.empty() ? 0 : 1;
    configuration.loadApplicationString = kernels.empty() ? nullptr : kernels.data();
    check(initializeVkFFT(&application_, configuration), "no plan");

    // If this fails, the next step compiles again.
    if (kernels.empty()) {
        std::ofstream(binary, std::ios::binary)
            .write(static_cast<const char*>(application_.saveApplicationString),
                   static_cast<std::streamsize>(application_.applicationStringSize));
    }
}

Application::~Application() {
    deleteVkFFT(&application_);
}

void Application::append(Direction direction, VkFFTLaunchParams parameters) {
    check(VkFFTAppend(&application_, static_cast<int>(direction), &parameters), "no launch");
}

} // namespace gpuconv::bench::vkfft
