#include "mpi/network.hpp"

#include "mpi/gpu_support.hpp"

#include <gpuconv/error.hpp>

#include <algorithm>
#include <array>

namespace gpuconv::mpi {
namespace {

bool isRunning() {
    int hasStarted = 0;
    int hasEnded = 0;
    MPI_Initialized(&hasStarted);
    MPI_Finalized(&hasEnded);
    return hasStarted != 0 && hasEnded == 0;
}

void requireUsable(MPI_Comm comm) {
    if (!isRunning()) {
        throw Error(ErrorCode::InvalidState, "MPI is not running; call MPI_Init first");
    }
    int joinsTwoGroups = 0;
    if (comm != MPI_COMM_NULL) {
        check(MPI_Comm_test_inter(comm, &joinsTwoGroups), "MPI_Comm_test_inter");
    }
    if (comm == MPI_COMM_NULL || joinsTwoGroups != 0) {
        throw Error(ErrorCode::InvalidArgument,
                    "the communicator is null or joins two groups; it must have one");
    }
}

} // namespace

void check(int status, std::string_view call) {
    if (status != MPI_SUCCESS) {
        std::array<char, MPI_MAX_ERROR_STRING> text{};
        int length = 0;
        MPI_Error_string(status, text.data(), &length);
        throw Error(ErrorCode::DriverFailed, std::string(call) + " failed: " + text.data());
    }
}

MpiNetwork::MpiNetwork(MPI_Comm comm, std::size_t partBytes) : partBytes_(partBytes) {
    requireUsable(comm);
    check(MPI_Comm_rank(comm, &rank_), "MPI_Comm_rank");
    check(MPI_Comm_size(comm, &size_), "MPI_Comm_size");
    check(MPI_Comm_dup(comm, &comm_), "MPI_Comm_dup");
}

/// A plan may outlive `MPI_Finalize`, after which the communicator must not be freed.
MpiNetwork::~MpiNetwork() {
    if (isRunning()) {
        MPI_Comm_free(&comm_);
    }
}

bool MpiNetwork::reaches(std::string_view backendName) const {
    return (backendName == "cuda" && takesCudaPointers()) || (backendName == "hip" && takesHipPointers());
}

std::vector<std::int64_t> MpiNetwork::gather(std::int64_t own) {
    std::vector<std::int64_t> all(size_);
    check(MPI_Allgather(&own, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, comm_), "MPI_Allgather");
    return all;
}

std::int64_t MpiNetwork::least(std::int64_t own) {
    check(MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_MIN, comm_), "MPI_Allreduce");
    return own;
}

std::string MpiNetwork::broadcast(std::string text, int root) {
    auto length = static_cast<int>(text.size());
    check(MPI_Bcast(&length, 1, MPI_INT, root, comm_), "MPI_Bcast");
    text.resize(length);
    check(MPI_Bcast(text.data(), length, MPI_CHAR, root, comm_), "MPI_Bcast");
    return text;
}

void MpiNetwork::exchange(std::span<const Parcel> sends, std::span<const Parcel> receives) {
    std::vector<MPI_Request> requests;
    const auto start = [&](const Parcel& parcel, auto* call, std::string_view name) {
        for (std::size_t done = 0; done < parcel.bytes.size(); done += partBytes_) {
            const auto count = static_cast<int>(std::min(partBytes_, parcel.bytes.size() - done));
            check(call(parcel.bytes.data() + done, count, MPI_BYTE, parcel.peer, 0, comm_,
                       &requests.emplace_back()),
                  name);
        }
    };
    for (const Parcel& parcel : receives) {
        start(parcel, MPI_Irecv, "MPI_Irecv");
    }

    // Each rank sends first to the rank after it, so that they do not all send to the same rank at once.
    std::vector<Parcel> inTurn(sends.begin(), sends.end());
    std::ranges::stable_sort(inTurn, {},
                             [&](const Parcel& parcel) { return (parcel.peer + size_ - rank_ - 1) % size_; });
    for (const Parcel& parcel : inTurn) {
        start(parcel, MPI_Isend, "MPI_Isend");
    }
    check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE),
          "MPI_Waitall");
}

int MpiNetwork::rankOnNode() const {
    MPI_Comm node = MPI_COMM_NULL;
    int rank = 0;
    check(MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
    check(MPI_Comm_rank(node, &rank), "MPI_Comm_rank");
    check(MPI_Comm_free(&node), "MPI_Comm_free");
    return rank;
}

} // namespace gpuconv::mpi
