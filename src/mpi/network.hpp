#pragma once

#include "distributed/network.hpp"

#include <mpi.h>

namespace gpuconv::mpi {

/// Throws `DriverFailed` unless the call succeeded.
void check(int status, std::string_view call);

/// Works on a duplicate of a communicator, so that its messages meet none of the caller's.
class MpiNetwork final : public distributed::Network {
public:
    /// MPI counts in `int`, so a parcel goes in parts of at most `partBytes`.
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

    /// Among the ranks that share its node. Collective.
    int rankOnNode() const;

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    std::size_t partBytes_;
    int rank_ = 0;
    int size_ = 1;
};

} // namespace gpuconv::mpi
