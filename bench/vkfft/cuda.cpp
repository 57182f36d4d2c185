#include "cuda/kernels.hpp"
#include "cuda/runtime.hpp"
#include "vkfft/gpu.hpp"

namespace gpuconv::bench::vkfft {

namespace {

char* at(const Memory& memory, std::uint64_t offset) {
    return static_cast<char*>(memory.handle) + offset;
}

/// All of it is on the legacy default stream.
class CudaGpu final : public Gpu {
public:
    /// The device must be current.
    explicit CudaGpu(int ordinal) {
        if (cuDeviceGet(&device_, ordinal) != CUDA_SUCCESS) {
            throw std::runtime_error("CUDA's driver has no such device");
        }
    }

    VkFFTConfiguration configuration() override { return {.device = &device_}; }
    VkFFTLaunchParams launchParameters() override { return {}; }

    Memory allocate(std::uint64_t bytes) override {
        const std::shared_ptr<void> memory = bench::allocate(static_cast<std::int64_t>(bytes));
        return {memory.get(), bytes, memory};
    }

    void write(const Memory& memory, std::uint64_t offset, std::span<const std::byte> host) override {
        check(cudaMemcpy(at(memory, offset), host.data(), host.size(), cudaMemcpyHostToDevice), "write");
    }

    void read(const Memory& memory, std::uint64_t offset, std::span<std::byte> host) override {
        check(cudaMemcpy(host.data(), at(memory, offset), host.size(), cudaMemcpyDeviceToHost), "read");
    }

    void copyFromStart(const Memory& memory, std::uint64_t offset, std::uint64_t bytes) override {
        check(cudaMemcpy(at(memory, offset), memory.handle, bytes, cudaMemcpyDeviceToDevice), "copy");
    }

    Work multiplier(const Row& row, const Memory& input, const Memory& kernels,
                    const Memory& product) override {
        const bool isBank = row.form == Form::Bank;
        const Array many{(isBank ? kernels : input).handle, row.isDouble(), true, row.outputItems(),
                         row.spectrumGrid()};
        const auto function = row.form == Form::Tensor ? multiplyByTensor : multiply;
        return [=, one = (isBank ? input : kernels).handle] { function(many, one, product.handle); };
    }

    double milliseconds(const Work& work) override { return timer_.milliseconds(work); }

private:
    CUdevice device_ = 0;
    EventTimer timer_;
};

} // namespace

std::unique_ptr<Gpu> openGpu(int ordinal, const std::string& /*name*/) {
    // This also makes the primary context current for VkFFT's calls to the driver.
    check(cudaSetDevice(ordinal), "choose the device");
    return std::make_unique<CudaGpu>(ordinal);
}

} // namespace gpuconv::bench::vkfft
