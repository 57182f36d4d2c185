#include "vkfft.hpp"

#include <stdexcept>

namespace gpuconv::bench {

std::unique_ptr<Vkfft> openVkfft(std::span<const Row> /*rows*/, const Device& /*device*/,
                                 unsigned /*processes*/, unsigned /*seconds*/) {
    throw std::runtime_error("--peers: this build has no VkFFT; configure with -DVkFFT_ROOT=FOLDER");
}

} // namespace gpuconv::bench
