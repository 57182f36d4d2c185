#include "rig.hpp"

#include "cuda/cufft_peer.hpp"
#include "cuda/cufftdx_peer.hpp"
#include "cuda/reference.hpp"
#include "cuda/transform_peer.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <map>

namespace gpuconv::bench {

namespace {

/// A pipeline that can be planned ahead. If that failed, as it may for lack of memory, its row tries again.
template <class Pipeline>
class Planned {
public:
    using Factory = std::function<std::unique_ptr<Pipeline>()>;

    explicit Planned(Factory factory) : factory_(std::move(factory)) {}

    void planAhead() {
        try {
            get();
        } catch (const std::runtime_error&) {
            pipeline_.reset();
        }
    }

    const Pipeline& get() {
        if (!pipeline_) {
            pipeline_ = factory_();
        }
        return *pipeline_;
    }

private:
    Factory factory_;
    std::unique_ptr<Pipeline> pipeline_;
};

struct Variant {
    Planned<Peer> peer;
    std::string name;
};

struct RowPlans {
    Planned<Reference> reference;
    std::map<PeerKind, std::vector<Variant>> peers;
};

cudaDeviceProp propertiesOf(int device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "read the device's properties");
    return properties;
}

class CudaRig final : public Rig {
public:
    /// The device must be current.
    CudaRig(int device, Peers peers)
        : device_(device), peers_(std::move(peers)), properties_(propertiesOf(device)),
          copyRate_(measureCopyRate()) {
        // cuFFT starts up here, on one thread.
        const FftPlan first(CUFFT_C2C, {16}, 1);
    }

    std::string deviceName() const override { return properties_.name; }
    double copyRate() const override { return copyRate_; }

    /// The reference's work area is as large as its result, unless the length is awkward.
    std::int64_t bytesFor(const Row& row) const override {
        const std::int64_t workBytes = row.paddedBytes() / sizeOf(row.type) * sizeOf(Type::ComplexFloat64);
        return Storage::bytesFor(row) + (row.hasCufftPeer() ? workBytes : 0);
    }

    std::vector<Work> admit(std::span<const Row> group) override {
        plans_.clear();
        storage_.reset();
        try {
            storage_ = std::make_unique<Storage>(group);
        } catch (const std::runtime_error& error) {
            whyNoStorage_ = error.what();
            return {};
        }

        std::vector<Work> jobs;
        const auto addJob = [&](auto& planned) {
            jobs.emplace_back([this, &planned] {
                check(cudaSetDevice(device_), "choose the device");
                planned.planAhead();
            });
        };
        for (const Row& row : group) {
            if (row.hasCufftPeer()) {
                RowPlans& plans = plans_.emplace(row.label(), plansOf(row)).first->second;
                for (auto& [kind, variants] : plans.peers) {
                    std::ranges::for_each(variants, addJob, &Variant::peer);
                }
                addJob(plans.reference);
            }
        }
        return jobs;
    }

    void prepare(const Row& row) override {
        if (!storage_) {
            throw std::runtime_error(whyNoStorage_);
        }
        row_ = row;
        DeviceMemory workArea;
        if (row.hasCufftPeer()) {
            const Reference& reference = plans_.at(row.label()).reference.get();
            workArea = allocate(static_cast<std::int64_t>(reference.workBytes()));
            reference.compute(workArea.get());
        } else {
            fillRandom(storage_->input(row), Operand::Input);
            fillRandom(storage_->kernel(row), Operand::Kernel);
            sumDirectly(storage_->input(row), storage_->kernel(row), row.origin(),
                        storage_->exactResult(row));
        }
        check(cudaDeviceSynchronize(), "compute the reference");
    }

    const void* input() const override { return storage_->input(row_).data; }
    const void* kernel() const override { return storage_->kernel(row_).data; }
    void* output() const override { return storage_->output(row_).data; }

    void poisonOutput() override {
        check(cudaMemset(output(), 0xff, row_.outputBytes()), "poison the output");
    }

    void writeOutput(std::span<const std::byte> host) override {
        check(cudaMemcpy(output(), host.data(), host.size(), cudaMemcpyHostToDevice), "write the output");
    }

    void readOutput(std::int64_t byteOffset, std::span<std::byte> host) const override {
        const auto* from = static_cast<const std::byte*>(output()) + byteOffset;
        check(cudaMemcpy(host.data(), from, host.size(), cudaMemcpyDeviceToHost), "read the output");
    }

    double outputError() override {
        return relativeError(storage_->output(row_), storage_->exactResult(row_));
    }

    double milliseconds(const Work& work) override { return timer_.milliseconds(work); }

    /// The runtime's own launch would add its cost to the driver's.
    Work emptyLaunch() const override {
        constexpr unsigned apiVersion = 12000;
        void* address = nullptr;
        check(
            cudaGetDriverEntryPointByVersion("cuLaunchKernel", &address, apiVersion, cudaEnableLegacyStream),
            "find the driver's launch");
        cudaFunction_t kernel = nullptr;
        check(cudaGetFuncBySymbol(&kernel, emptyKernelSymbol()), "find the empty kernel");

        return [launch = reinterpret_cast<decltype(&cuLaunchKernel)>(address), kernel] {
            if (launch(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr) != CUDA_SUCCESS) {
                throw std::runtime_error("CUDA could not launch the empty kernel");
            }
        };
    }

    std::vector<Outcome> timePeer(PeerKind kind) override {
        std::vector<Outcome> outcomes;
        for (Variant& variant : plans_.at(row_.label()).peers[kind]) {
            try {
                outcomes.push_back(checkAndTime(variant.peer.get()));
            } catch (const std::runtime_error& error) {
                outcomes.push_back({.failure = error.what()});
            }
            outcomes.back().variant = variant.name;
        }
        return outcomes;
    }

private:
    /// It needs only the timer and the properties.
    double measureCopyRate() {
        const auto bytes =
            static_cast<std::int64_t>(std::min<std::size_t>(1 << 30, properties_.totalGlobalMem / 8));
        const DeviceMemory from = allocate(bytes);
        const DeviceMemory to = allocate(bytes);
        fillRandom({from.get(), false, false, 1, {bytes / 4}}, Operand::Input);

        const double time = medianMilliseconds(stopwatch(), [&] {
            check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, nullptr),
                  "copy memory");
        });
        return 2 * static_cast<double>(bytes) / time;
    }

    /// None if the row has no such peer.
    std::vector<Variant> variantsOf(const Row& row, PeerKind kind) const {
        const int architecture = 10 * properties_.major + properties_.minor;
        std::vector<Variant> variants;
        const auto add = [&](Planned<Peer>::Factory factory, std::string name = {}) {
            variants.push_back({Planned<Peer>(std::move(factory)), std::move(name)});
        };
        if (kind == PeerKind::Cufft && row.isTransform()) {
            add([this, row] { return std::make_unique<TransformPeer>(row, *storage_); });
        } else if ((kind == PeerKind::Cufft || kind == PeerKind::Callback) && !row.isTransform()) {
            add([=, this] { return std::make_unique<CufftPeer>(row, kind, *storage_, architecture); });
        } else if (kind == PeerKind::Cufftdx) {
            for (const CufftdxKernel& kernel : cufftdxKernels()) {
                if (CufftdxPeer::fits(kernel, row)) {
                    add(
                        [=, this] {
                            return std::make_unique<CufftdxPeer>(kernel, row, *storage_, architecture);
                        },
                        kernel.variant);
                }
            }
        }
        return variants;
    }

    RowPlans plansOf(const Row& row) const {
        RowPlans plans{
            Planned<Reference>([this, row] { return std::make_unique<Reference>(row, *storage_); })};
        for (const PeerKind kind : peers_) {
            plans.peers[kind] = variantsOf(row, kind);
        }
        return plans;
    }

    Outcome checkAndTime(const Peer& peer) {
        const DeviceMemory workArea = allocate(static_cast<std::int64_t>(peer.workBytes()));
        peer.prepare(workArea.get());
        poisonOutput();
        peer.run();

        const double error = outputError();
        if (!(error <= peerTolerance * row_.errorBound())) {
            return {.failure = fmt::format("its result is off by {:.1e}, so it is not counted", error)};
        }
        return {.milliseconds = medianMilliseconds(stopwatch(), [&] { peer.run(); }, row_.timingBudget())};
    }

    int device_;
    Peers peers_;
    EventTimer timer_;
    cudaDeviceProp properties_;
    double copyRate_;
    std::unique_ptr<Storage> storage_;
    std::string whyNoStorage_;
    std::map<std::string, RowPlans> plans_;
    Row row_{};
};

} // namespace

std::unique_ptr<Rig> openRig(int device, const Peers& peers) {
    if (peers.contains(PeerKind::Cufftdx) && cufftdxKernels().empty()) {
        throw std::runtime_error("--peers: this build has no cuFFTDx; configure with -DMathDx_ROOT=FOLDER");
    }
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        return nullptr;
    }
    check(cudaSetDevice(device), "choose the device");
    return std::make_unique<CudaRig>(device, peers);
}

} // namespace gpuconv::bench
