#include "backend/resources.hpp"
#include "runtime/handles.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"

#include <gpuconv/gpuconv.hpp>

#include <atomic>

namespace gpuconv::test {
namespace {

/// The interpreter behind a driver that has less than it states.
class OverstatedDevice final : public backend::Device {
public:
    OverstatedDevice(DeviceLimits real, bool givesNumbers, std::atomic<int>& rejections)
        : real_(real), givesNumbers_(givesNumbers), rejections_(rejections) {}

    std::unique_ptr<backend::Memory> allocate(std::int64_t bytes) override {
        if (bytes > real_.allocationBytes) {
            throw Error(ErrorCode::OutOfMemory, "no room");
        }
        return inner_->allocate(bytes);
    }

    backend::Queue& queue() override { return inner_->queue(); }
    std::unique_ptr<backend::Queue> createQueue() override { return inner_->createQueue(); }
    std::string compilerIdentity() override { return {}; }
    backend::Binary compile(const backend::KernelSource& /*source*/) override { return {}; }

    std::unique_ptr<backend::Kernel> load(const backend::KernelSource& source,
                                          const backend::Binary& binary) override {
        if (source.threads > real_.threads || source.sharedBytes > real_.sharedBytes) {
            ++rejections_;
            if (givesNumbers_) {
                backend::requireWithin(source, real_);
            }
            throw backend::KernelRejected("too many resources");
        }
        return inner_->load(source, binary);
    }

private:
    std::unique_ptr<backend::Device> inner_ = backend::referenceBackend().open(0);
    DeviceLimits real_;
    bool givesNumbers_;
    std::atomic<int>& rejections_;
};

struct Overstated {
    Device withOnly(std::int64_t sharedBytes, std::int64_t threads, std::int64_t allocationBytes) {
        const DeviceLimits real{
            .sharedBytes = sharedBytes, .threads = threads, .allocationBytes = allocationBytes};
        return borrowedDevice("reference", backend::referenceBackend().list().front(),
                              std::make_unique<OverstatedDevice>(real, givesNumbers, rejections));
    }

    static std::vector<float> resultOn(const Device& device, std::int64_t n) {
        std::vector<float> output(n);
        Convolution(device, ConvolutionSpec(Type::Float32, {n}, {n}).mode(Mode::Circular))
            .setKernel(randomFloats(n, 1))
            .apply(randomFloats(n, 2), output);
        return output;
    }

    bool givesNumbers = false;
    std::atomic<int> rejections = 0;
};

} // namespace

TEST_CASE_METHOD(Overstated, "A kernel that the driver rejects is planned again, smaller", "[replan]") {
    givesNumbers = GENERATE(false, true);
    const auto [sharedBytes, threads] =
        GENERATE(std::pair(4096, 1024), std::pair(1 << 20, 32), std::pair(500, 8));
    const std::vector<float> result = resultOn(withOnly(sharedBytes, threads, 1 << 30), 16384);
    CHECK(rejections > 0);
    CHECK(relativeDistance(result, resultOn(Device::open("reference"), 16384)) < 1e-6);
}

TEST_CASE_METHOD(Overstated, "A driver's number is used at once, and for later plans", "[replan]") {
    givesNumbers = true;
    const auto [sharedBytes, threads] = GENERATE(std::pair(4096, 1024), std::pair(1 << 20, 12));
    const Device device = withOnly(sharedBytes, threads, 1 << 30);
    const Device honest =
        Device::open("reference").withLimits(fmt::format("shared={},threads={}", sharedBytes, threads));
    const auto specOf = [](std::int64_t n) {
        return ConvolutionSpec(Type::Float32, {64, n}, {n}).mode(Mode::Circular);
    };
    const auto checkPlan = [&](std::int64_t n) {
        CHECK(Convolution(device, specOf(n)).info().source() ==
              Convolution(honest, specOf(n)).info().source());
    };

    checkPlan(4096);
    const int ofFirstPlan = rejections;
    CHECK(ofFirstPlan > 0);
    checkPlan(4096);
    checkPlan(6000);
    CHECK(rejections == ofFirstPlan);
}

TEST_CASE_METHOD(Overstated, "A kernel that was rejected without a number is not offered again", "[replan]") {
    const Device device = withOnly(1 << 20, 12, 1 << 30);
    const std::vector<float> first = resultOn(device, 4096);
    const int ofFirstPlan = rejections;
    CHECK(ofFirstPlan > 0);
    CHECK(resultOn(device, 4096) == first);
    CHECK(rejections == ofFirstPlan);
}

TEST_CASE_METHOD(Overstated, "A driver that rejects every kernel gives its error", "[replan]") {
    checkFails([&] { resultOn(withOnly(0, 0, 1 << 30), 4096); }, ErrorCode::LimitExceeded,
               "too many resources");
    givesNumbers = true;
    checkFails([&] { resultOn(withOnly(0, 0, 1 << 30), 4096); }, ErrorCode::LimitExceeded, "but can have 0");
}

TEST_CASE_METHOD(Overstated, "A device stays usable after it ran out of memory", "[replan]") {
    const Device device = withOnly(1 << 20, 1024, 4096);
    checkFails([&] { resultOn(device, 4096); }, ErrorCode::OutOfMemory, "no room");
    CHECK(resultOn(device, 100) == resultOn(Device::open("reference"), 100));
}

} // namespace gpuconv::test
