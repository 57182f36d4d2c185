#pragma once

#include "distributed/network.hpp"

#include <mpi.h>

namespace gpuconv::mpi {

/// Throws `DriverFailed` unless `status` is `MPI_SUCCESS`. `call` names the MPI function for the message.
void check(int status, std::string_view call);

/// Carries a distributed plan's messages over MPI. It uses a duplicate of the caller's communicator, so that
/// its messages cannot be confused with the caller's.
class MpiNetwork final : public distributed::Network {
public:
    /// MPI's counts are `int`s, so each parcel is sent as messages of at most `partBytes`.
    explicit MpiNetwork(MPI_Comm comm, std::size_t partBytes = std::size_t{1} << 30);

    MpiNetwork(const MpiNetwork&) = delete;
    MpiNetwork& operator=(const MpiNetwork&) = delete;
    ~MpiNetwork() override;

    int rank() const override { return rank_; }
    int size() const override { return size_; }
    bool reaches(std::string_view backendName) const override;

    std::vector<std::int64_t> gather(std::int64_t own) override;
    std::int64_t least(std::int64_t own) override;
    std::string broadcast(std::string text, int root) override;
    void exchange(std::span<const Parcel> sends, std::span<const Parcel> receives) override;

    /// This rank's number among the ranks on the same node. The call is collective.
    int rankOnNode() const;

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    std::size_t partBytes_;
    int rank_ = 0;
    int size_ = 1;
};

} // namespace gpuconv::mpi
