#include "rig.hpp"

#include "cuda/cufft_peer.hpp"
#include "cuda/reference.hpp"
#include "cuda/transform_peer.hpp"
#include "parallel.hpp"

#include <fmt/core.h>

#include <map>

namespace gpuconv::bench {

namespace {

/// A pipeline planned ahead, whose failure is kept until a row asks for it.
template <class Pipeline>
class Planned {
public:
    template <class Kind = Pipeline, class... Args>
    void plan(const Args&... args) {
        try {
            pipeline_ = std::make_unique<Kind>(args...);
        } catch (const std::runtime_error& error) {
            failure_ = error.what();
        }
    }

    std::size_t workBytes() const { return pipeline_ ? pipeline_->workBytes() : 0; }

    const Pipeline& get() const {
        if (!pipeline_) {
            throw std::runtime_error(failure_);
        }
        return *pipeline_;
    }

private:
    std::unique_ptr<Pipeline> pipeline_;
    std::string failure_;
};

struct RowPlans {
    Planned<Reference> reference;
    std::map<PeerForm, Planned<Peer>> peers;
};

cudaDeviceProp propertiesOf(int device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "read the device's properties");
    return properties;
}

class CudaRig final : public Rig {
public:
    /// The device must be current.
    CudaRig(const std::vector<Row>& rows, const RigOptions& options)
        : properties_(propertiesOf(options.device)), copyRate_(measureCopyRate()), storage_(rows) {
        planAll(rows, options);

        std::size_t workBytes = 0;
        for (const auto& [label, plans] : plans_) {
            workBytes = std::max(workBytes, plans.reference.workBytes());
            for (const auto& [form, peer] : plans.peers) {
                workBytes = std::max(workBytes, peer.workBytes());
            }
        }
        workArea_ = allocate(static_cast<std::int64_t>(workBytes));
    }

    std::string deviceName() const override { return properties_.name; }
    double copyRate() const override { return copyRate_; }

    void prepare(const Row& row) override {
        row_ = row;
        if (row.hasCufftPeer()) {
            plans_.at(row.label()).reference.get().compute(workArea_.get());
        } else {
            fillRandom(storage_.input(row), Operand::Input);
            fillRandom(storage_.kernel(row), Operand::Kernel);
            sumDirectly(storage_.input(row), storage_.kernel(row), row.origin(), storage_.exactResult(row));
        }
        check(cudaDeviceSynchronize(), "compute the reference");
    }

    const void* input() const override { return storage_.input(row_).data; }
    const void* kernel() const override { return storage_.kernel(row_).data; }
    void* output() const override { return storage_.output(row_).data; }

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

    double outputError() override { return relativeError(storage_.output(row_), storage_.exactResult(row_)); }

    double milliseconds(const Work& work) override {
        check(cudaEventRecord(start_.get(), nullptr), "record an event");
        work();
        check(cudaEventRecord(stop_.get(), nullptr), "record an event");
        check(cudaEventSynchronize(stop_.get()), "finish the timed work");

        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start_.get(), stop_.get()), "read a time");
        return elapsed;
    }

    Outcome timePeer(PeerForm form) override {
        const auto& peers = plans_.at(row_.label()).peers;
        if (!peers.contains(form)) {
            return {};
        }
        try {
            return checkAndTime(peers.at(form).get());
        } catch (const std::runtime_error& error) {
            return {.failure = error.what()};
        }
    }

private:
    double median(const Work& run) {
        return medianMilliseconds([this](const Work& work) { return milliseconds(work); }, run);
    }

    /// It needs only the events and the properties.
    double measureCopyRate() {
        const auto bytes =
            static_cast<std::int64_t>(std::min<std::size_t>(1 << 30, properties_.totalGlobalMem / 8));
        const DeviceMemory from = allocate(bytes);
        const DeviceMemory to = allocate(bytes);
        fillRandom({from.get(), false, false, 1, {bytes / 4}}, Operand::Input);

        const double time = median([&] {
            check(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, nullptr),
                  "copy memory");
        });
        return 2 * static_cast<double>(bytes) / time;
    }

    /// A plan can take cuFFT a second or more of compiling and linking.
    void planAll(const std::vector<Row>& rows, const RigOptions& options) {
        const int architecture = 10 * properties_.major + properties_.minor;
        std::vector<Work> jobs;
        for (const Row& row : rows) {
            RowPlans& plans = plans_[row.label()];
            if (!row.hasCufftPeer()) {
                continue;
            }
            jobs.emplace_back([&] { plans.reference.plan(row, storage_); });
            if (options.peers && row.isTransform()) {
                Planned<Peer>& peer = plans.peers[PeerForm::Plain];
                jobs.emplace_back([&] { peer.plan<TransformPeer>(row, storage_); });
            } else if (options.peers) {
                for (const PeerForm form : {PeerForm::Plain, PeerForm::Callback}) {
                    Planned<Peer>& peer = plans.peers[form];
                    jobs.emplace_back([&, form] { peer.plan<CufftPeer>(row, form, storage_, architecture); });
                }
            }
        }

        if (jobs.empty()) {
            return;
        }

        // The first job runs alone, so that cuFFT starts up on one thread.
        jobs.front()();
        parallelFor(jobs.size() - 1, options.planThreads, [&](std::size_t index) {
            check(cudaSetDevice(options.device), "choose the device");
            jobs[index + 1]();
        });
    }

    Outcome checkAndTime(const Peer& peer) {
        peer.prepare(workArea_.get());
        poisonOutput();
        peer.run();

        // A peer has to be right, but has not promised gpuconv's accuracy.
        const double error = outputError();
        if (!(error <= 10 * row_.errorBound())) {
            return {.failure = fmt::format("its result is off by {:.1e}, so it is not counted", error)};
        }
        return {.milliseconds = median([&] { peer.run(); })};
    }

    Event start_ = createEvent();
    Event stop_ = createEvent();
    cudaDeviceProp properties_;
    double copyRate_;
    Storage storage_;
    DeviceMemory workArea_;
    std::map<std::string, RowPlans> plans_;
    Row row_{};
};

} // namespace

std::unique_ptr<Rig> openRig(const std::vector<Row>& rows, const RigOptions& options) {
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        return nullptr;
    }
    check(cudaSetDevice(options.device), "choose the device");

    std::vector<Row> held = rows;
    std::erase_if(held, std::mem_fn(&Row::hasOperations));
    return std::make_unique<CudaRig>(held, options);
}

} // namespace gpuconv::bench
