#pragma once

#include "trials/dice.hpp"
#include "trials/strided_array.hpp"

#include <gpuconv/mpi.hpp>

#include <functional>

/// Each rank knows the whole of every array, and checks its own slab.
namespace gpuconv::test {

int ownRank();
int worldSize();
double sumOverRanks(double own);

/// `GPUCONV_TEST_PARTS=N` leaves one in N, and each `GPUCONV_TEST_PART` has others.
std::vector<unsigned> seedsFor(int trials);

struct WholeArray {
    /// It holds noise.
    WholeArray(trials::Layout wholeLayout, int axesAfterCut, trials::Dice& dice);

    /// The values are then those that the layout can hold.
    void assign(trials::ExactArray given);

    trials::StridedArray whole() const;

    /// An empty one holds any row.
    trials::StridedArray slab(Slab rows) const;

    /// The RMS distance of all ranks' slabs from the values. Collective.
    double distanceOf(const trials::StridedArray& own, Slab rows) const;

    std::int64_t extent() const { return cut < 0 ? 1 : layout.shape[cut]; }

    trials::Layout layout;
    int cut; ///< Negative if it lacks that axis.
    trials::ExactArray values;

private:
    trials::ExactArray rowsOf(Slab rows) const;
};

/// Uneven slabs, some of them empty, or else the default ones; and any number of pieces.
DistributionOptions randomDistribution(trials::Dice& dice, std::int64_t input, std::int64_t kernel,
                                       std::optional<std::int64_t> output);

/// Copies of arrays on a device, or the arrays themselves. An empty slab gives views of nothing.
class Placement {
public:
    Placement(Device device, bool isOnHost) : device_(std::move(device)), isOnHost_(isOnHost) {}

    std::vector<View> add(trials::StridedArray& array, std::int64_t rows = 1);

    /// Back into the arrays.
    void fetch() const;

private:
    Device device_;
    bool isOnHost_;
    std::vector<std::function<void()>> fetches_;
};

inline std::vector<ConstView> readOnly(const std::vector<View>& views) {
    return {views.begin(), views.end()};
}

} // namespace gpuconv::test
