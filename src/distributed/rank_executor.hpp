#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/transport.hpp"
#include "execution/compiled_job.hpp"

namespace gpuconv::distributed {

/// A `RankProgram`, compiled and allocated on one rank's device.
class RankExecutor {
public:
    /// Works out this rank's program, compiles its jobs and allocates its buffers. It calls nothing
    /// collective.
    RankExecutor(const Device& device, Network& network, const Decomposition& decomposition,
                 const Settings& settings, Transfer transfer);

    const RankProgram& program() const { return program_; }
    std::int64_t deviceBytes() const { return deviceBytes_; }
    std::int64_t stagingBytes() const { return transport_->stagingBytes(); }
    std::string describeJobs() const;

    /// Runs one of the program's scripts on a call's operands. For `setKernel`, the call's inputs are the
    /// taps. It is collective, and leaves this rank's failures in `consensus`.
    void perform(const Script& script, backend::Queue& queue, const runtime::Operands& call,
                 ErrorConsensus& consensus);

private:
    void compile(const Settings& settings);
    void allocate(const CheckedSpec& spec);
    void uploadTwiddles(Type type);
    void enqueue(const Compute& compute, backend::Queue& queue, runtime::Operands operands) const;
    void enqueue(const Prepare& prepare, backend::Queue& queue, const runtime::Operands& call);

    Device device_;
    RankProgram program_;
    int planes_; ///< The views that one entry of the filter takes: 2 if it is planar, or else 1.

    std::vector<CompiledJob> jobs_;
    std::vector<View> memory_; ///< Owns the buffers of `spectra_` and `rooms_`.
    std::vector<backend::Binding> spectra_;
    Rooms rooms_;
    std::optional<View> workspace_; ///< Shared by all jobs. A single job may own one instead.
    std::int64_t deviceBytes_ = 0;
    std::unique_ptr<Transport> transport_;
};

} // namespace gpuconv::distributed
