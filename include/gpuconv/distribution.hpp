#pragma once

#include <gpuconv/types.hpp>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace gpuconv {

/// The indices that one rank or one device has along the axis that is cut. It may have none.
struct Slab {
    std::int64_t first = 0;
    std::int64_t count = 0;

    bool operator==(const Slab& other) const { return first == other.first && count == other.count; }
    bool operator!=(const Slab& other) const { return !(*this == other); }
};

/// How messages leave and enter device memory.
enum class Transfer {
    Direct, ///< MPI gets device pointers. Only for CUDA and HIP.
    Staged, ///< Through pinned host memory.
};

/// How a plan of `gpuconv/mpi.hpp` is spread over its ranks.
class DistributionOptions {
public:
    /// How thick this rank's slab is. Slabs follow each other in the order of the ranks, so either all ranks
    /// set one, or none. The input is cut evenly by default. So are the other two, unless their extent is
    /// the input's: then they are cut as that is.
    DistributionOptions& inputCount(std::int64_t count) & {
        state_.counts[0] = count;
        return *this;
    }
    DistributionOptions& kernelCount(std::int64_t count) & {
        state_.counts[1] = count;
        return *this;
    }
    DistributionOptions& outputCount(std::int64_t count) & {
        state_.counts[2] = count;
        return *this;
    }

    /// About how many pieces an all-to-all is cut into, from 1 to 1024. One is computed while its neighbours
    /// travel. The default is 16, or fewer where messages would be small.
    DistributionOptions& pieces(int pieces) & {
        state_.pieces = pieces;
        return *this;
    }

    /// The default is `Direct` if MPI says that it knows the device's memory. Ranks may differ in this.
    DistributionOptions& transfer(Transfer transfer) & {
        state_.transfer = transfer;
        return *this;
    }

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    DistributionOptions inputCount(std::int64_t count) && { return inputCount(count); }
    DistributionOptions kernelCount(std::int64_t count) && { return kernelCount(count); }
    DistributionOptions outputCount(std::int64_t count) && { return outputCount(count); }
    DistributionOptions pieces(int pieces) && { return this->pieces(pieces); }
    DistributionOptions transfer(Transfer transfer) && { return this->transfer(transfer); }

private:
    friend struct detail::Access;

    struct State {
        std::array<std::optional<std::int64_t>, 3> counts; ///< Of the input, the kernel and the output.
        std::optional<int> pieces;
        std::optional<Transfer> transfer;
    };

    State state_;
};

/// One rank's share of a distributed plan. Later releases may append fields.
struct DistributionInfo {
    int axis = 0; ///< The one that is cut.
    Slab input;
    Slab kernel;
    Slab output;

    int allToAlls = 0; ///< In one `apply`. It is 0 on one rank, and where only halos travel.
    int pieces = 1;    ///< Of the all-to-alls around the multiply.
    Transfer transfer = Transfer::Staged;

    std::int64_t sentBytes = 0;    ///< To other ranks, in one `apply`.
    std::int64_t deviceBytes = 0;  ///< Its part of the kernel's spectrum, and all its workspace.
    std::int64_t stagingBytes = 0; ///< Of pinned host memory.

    std::string description; ///< For people. Its wording may change.
};

} // namespace gpuconv
