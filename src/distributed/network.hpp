#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::distributed {

/// What a distributed plan needs of MPI, which the library itself does not link to.
class Network {
public:
    /// The memory of one message, which goes to the rank `peer` or comes from it.
    struct Parcel {
        int peer = 0;
        std::span<std::byte> bytes;
    };

    virtual ~Network() = default;

    virtual int rank() const = 0;
    virtual int size() const = 0;

    /// Whether parcels may be in the device memory of this back end.
    virtual bool reaches(std::string_view backendName) const = 0;

    // The functions below are collective: every rank must call them, in the same order.

    /// These give every rank the values of all ranks in order, the least of them, and the text of rank
    /// `root`.
    virtual std::vector<std::int64_t> gather(std::int64_t own) = 0;
    virtual std::int64_t least(std::int64_t own) = 0;
    virtual std::string broadcast(std::string text, int root) = 0;

    /// Sends and receives parcels, and returns when all of this rank's are done. Parcels from one rank to
    /// another are matched in the order of the lists.
    virtual void exchange(std::span<const Parcel> sends, std::span<const Parcel> receives) = 0;
};

} // namespace gpuconv::distributed
