#include "mpi/slabs.hpp"

#include "trials/arrays.hpp"

#include <gpuconv/buffer.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace gpuconv::test {

using trials::ExactArray;
using trials::StridedArray;

int ownRank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int worldSize() {
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size;
}

double sumOverRanks(double own) {
    MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return own;
}

std::vector<unsigned> seedsFor(int trials) {
    const auto setting = [](const char* name, int unset) {
        const char* const text = std::getenv(name);
        return text == nullptr ? unset : std::stoi(text);
    };
    std::vector<unsigned> seeds(std::max(trials / setting("GPUCONV_TEST_PARTS", 1), 1));
    std::iota(seeds.begin(), seeds.end(), setting("GPUCONV_TEST_PART", 0) * trials);
    return seeds;
}

WholeArray::WholeArray(trials::Layout wholeLayout, int axesAfterCut, trials::Dice& dice)
    : layout(std::move(wholeLayout)), cut(static_cast<int>(layout.shape.size()) - 1 - axesAfterCut),
      values(layout.shape) {
    assign(trials::noise(dice, layout.shape));
}

void WholeArray::assign(ExactArray given) {
    given.shape = layout.shape;
    StridedArray array(layout);
    values = trials::stored(array, given);
}

StridedArray WholeArray::whole() const {
    return slab({0, extent()});
}

ExactArray WholeArray::rowsOf(Slab rows) const {
    if (cut < 0) {
        return values;
    }
    Shape shape = layout.shape;
    shape[cut] = std::max<std::int64_t>(rows.count, 1);
    ExactArray part(shape);
    trials::forEachIndex(shape, [&](const trials::Index& i) {
        trials::Index inWhole = i;
        inWhole[cut] += rows.count > 0 ? rows.first : 0;
        part[i] = values[inWhole];
    });
    return part;
}

StridedArray WholeArray::slab(Slab rows) const {
    const ExactArray part = rowsOf(rows);
    trials::Layout own = layout;
    own.shape = part.shape;
    StridedArray array(own);
    array.assign(part);
    return array;
}

double WholeArray::distanceOf(const StridedArray& own, Slab rows) const {
    const ExactArray expected = rowsOf(rows);
    const ExactArray actual = own.values(expected.shape);
    long double squares = 0;
    for (std::size_t i = 0; i < actual.values.size() && rows.count > 0; ++i) {
        squares += std::norm(actual.values[i] - expected.values[i]);
    }
    return std::sqrt(sumOverRanks(static_cast<double>(squares)) / static_cast<double>(values.values.size()));
}

DistributionOptions randomDistribution(trials::Dice& dice, std::int64_t input, std::int64_t kernel,
                                       std::optional<std::int64_t> output) {
    const auto ownCountOf = [&](std::int64_t extent) {
        std::vector<std::int64_t> ends{0, extent};
        std::generate_n(std::back_inserter(ends), worldSize() - 1, [&] { return dice.between(0, extent); });
        std::ranges::sort(ends);
        return ends[ownRank() + 1] - ends[ownRank()];
    };
    DistributionOptions options;
    if (dice.oneIn(2)) {
        options.inputCount(ownCountOf(input));
    }
    if (dice.oneIn(2)) {
        options.kernelCount(ownCountOf(kernel));
    }
    if (output && dice.oneIn(2)) {
        options.outputCount(ownCountOf(*output));
    }
    return dice.oneIn(3) ? options : options.pieces(dice.between(1, 4));
}

std::vector<View> Placement::add(StridedArray& array, std::int64_t rows) {
    std::vector<View> views = array.memory();
    for (View& view : views) {
        if (rows == 0) {
            view = View(nullptr, view.type(), 0);
        } else if (!isOnHost_) {
            Buffer buffer(device_, view);
            fetches_.emplace_back([buffer, view] { buffer.read(view); });
            view = buffer;
        }
    }
    return views;
}

void Placement::fetch() const {
    for (const std::function<void()>& each : fetches_) {
        each();
    }
}

} // namespace gpuconv::test
