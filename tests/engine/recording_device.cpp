#include "recording_device.hpp"

#include "runtime/handles.hpp"
#include "support/named_targets.hpp"

#include <mutex>

namespace gpuconv::test {
namespace {

class RecordingDevice final : public backend::Device {
public:
    explicit RecordingDevice(std::set<std::string>& sources) : sources_(sources) {}

    std::unique_ptr<backend::Memory> allocate(std::int64_t bytes) override { return inner_->allocate(bytes); }
    backend::Queue& queue() override { return inner_->queue(); }
    std::unique_ptr<backend::Queue> createQueue() override { return inner_->createQueue(); }
    std::string compilerIdentity() override { return {}; }
    std::string variantOf(const backend::KernelSource& source) override { return inner_->variantOf(source); }
    backend::Binary compile(const backend::KernelSource& /*source*/) override { return {}; }

    std::unique_ptr<backend::Kernel> load(const backend::KernelSource& source,
                                          const backend::Binary& binary) override {
        const std::scoped_lock lock(mutex_);
        sources_.insert(source.text);
        return inner_->load(source, binary);
    }

private:
    std::unique_ptr<backend::Device> inner_ = backend::referenceBackend().open(0);
    std::set<std::string>& sources_;
    std::mutex mutex_; ///< Kernels load on several threads.
};

} // namespace

Device recordingDevice(const std::string& target, std::set<std::string>& sources) {
    return borrowedDevice("reference", {"recording", DeviceKind::Gpu, namedTarget(target)},
                          std::make_unique<RecordingDevice>(sources));
}

} // namespace gpuconv::test
