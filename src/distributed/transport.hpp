#pragma once

#include "backend/backend.hpp"
#include "distributed/error_consensus.hpp"
#include "distributed/rank_program.hpp"

#include <gpuconv/distribution.hpp>

namespace gpuconv::distributed {

/// The device memory of each `Room`.
using Rooms = std::array<backend::Binding, roomCount>;

/// Carries messages between device memory and the network. Its copies have a queue of their own, so they
/// overlap the kernels that are running.
class Transport {
public:
    /// For a staged transfer, this allocates pinned host memory for the largest exchange of the program.
    Transport(backend::Device& device, Network& network, Transfer transfer, const RankProgram& program);

    std::int64_t stagingBytes() const { return sendBytes_ + receiveBytes_; }

    /// Carries out an exchange, and returns when its messages are in their rooms. Those from this rank to
    /// itself are copied on the device. A failure of the device is left in `consensus`, and the messages
    /// still go, so that no peer hangs.
    void deliver(const Exchange& exchange, const Rooms& rooms, ErrorConsensus& consensus);

private:
    void deliverStaged(const Exchange& exchange, const Rooms& rooms, ErrorConsensus& consensus);

    backend::Device& device_;
    Network& network_;
    Transfer transfer_;
    std::int64_t sendBytes_ = 0;
    std::int64_t receiveBytes_ = 0;
    std::shared_ptr<std::byte> staging_;
    std::unique_ptr<backend::Queue> copies_;
};

} // namespace gpuconv::distributed
