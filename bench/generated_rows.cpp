#include "generated_rows.hpp"

#include "smooth.hpp"

#include <array>
#include <cmath>
#include <numeric>
#include <random>

namespace gpuconv::bench {

namespace {

/// Sizes are drawn as binary logarithms, in integers of which so many make an octave.
constexpr int octave = 1024;
constexpr int fewestBytes = 20 * octave;
constexpr int mostBytes = 30 * octave;
constexpr int shortestAxis = 4 * octave;

/// By roots and products, which round alike everywhere; `std::exp2` need not.
std::int64_t sizeAt(int logarithm) {
    double value = std::ldexp(1.0, logarithm / octave);
    double root = 2;
    for (int bit = octave / 2; bit > 0; bit /= 2) {
        root = std::sqrt(root);
        value *= (logarithm & bit) != 0 ? root : 1;
    }
    return static_cast<std::int64_t>(value);
}

/// The standard fixes the engine's sequence, but not that of any distribution.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : engine_(seed) {}

    int between(int first, int last) { return first + static_cast<int>(engine_() % (last - first + 1)); }
    bool oneIn(int cases) { return between(1, cases) == 1; }

private:
    std::mt19937_64 engine_;
};

Type drawType(Dice& dice) {
    const bool isComplex = dice.oneIn(2);
    if (dice.oneIn(5)) {
        return isComplex ? Type::ComplexFloat64 : Type::Float64;
    }
    return isComplex ? Type::ComplexFloat32 : Type::Float32;
}

std::int64_t drawLength(Dice& dice, int logarithm, bool awkward) {
    std::int64_t length = sizeAt(logarithm);
    if (awkward) {
        while (!isAwkward(length)) {
            ++length;
        }
        return length;
    }
    return dice.oneIn(4) ? std::int64_t{1} << ((logarithm + octave / 2) / octave) : nextSmooth(length);
}

/// The axes share what the volume has beyond that of the shortest ones, by random weights.
Shape drawGrid(Dice& dice, int rank, int logVolume, bool awkward) {
    std::vector<int> weights(rank);
    std::ranges::generate(weights, [&] { return dice.between(100, 400); });
    const int total = std::accumulate(weights.begin(), weights.end(), 0);
    const int surelyAwkward = dice.between(0, rank - 1);

    Shape grid;
    for (int axis = 0; axis < rank; ++axis) {
        const int logarithm = shortestAxis + (logVolume - rank * shortestAxis) * weights[axis] / total;
        grid.push_back(drawLength(dice, logarithm, awkward && (axis == surelyAwkward || dice.oneIn(3))));
    }
    return grid;
}

Row drawRow(Dice& dice, int id) {
    Row row{.id = id, .type = drawType(dice), .form = Form::Circular, .target = 2, .series = Series::Random};
    const int rank = dice.between(1, 3);
    const bool awkward = dice.oneIn(2);
    const bool single = dice.oneIn(4);
    const int logElements = dice.between(fewestBytes, mostBytes) -
                            octave * std::countr_zero(static_cast<unsigned>(sizeOf(row.type)));
    const std::int64_t elements = sizeAt(logElements);

    // Only the shape is drawn again, so that the sizes keep their distribution.
    const auto fits = [&] {
        return 5 * std::abs(row.inputSize() - elements) <= elements &&
               sizeAt(fewestBytes) <= row.inputBytes() && row.inputBytes() <= sizeAt(mostBytes);
    };
    do {
        const int logVolume = single ? logElements : dice.between(rank * shortestAxis, logElements - octave);
        row.grid = drawGrid(dice, rank, logVolume, awkward);
        row.batch = std::max<std::int64_t>(1, (elements + volume(row.grid) / 2) / volume(row.grid));
    } while (!fits());

    // A cuFFT pipeline and its check hold some fifteen padded copies, so the very largest stay circular.
    constexpr std::int64_t mostPaddedBytes = std::int64_t{4} << 30;
    Row open = row;
    open.form = Form::Open;
    return dice.oneIn(3) && open.paddedBytes() <= mostPaddedBytes ? open : row;
}

} // namespace

std::vector<Row> randomRows(std::uint64_t seed) {
    constexpr int count = 200;
    Dice dice(seed);
    std::vector<Row> drawn;
    for (int id = 1; id <= count; ++id) {
        drawn.push_back(drawRow(dice, id));
    }
    return drawn;
}

std::vector<Row> lengthRows() {
    constexpr std::int64_t inputBytes = 1 << 30;
    std::vector<Row> sweep;
    for (const Type type : {Type::ComplexFloat32, Type::Float32}) {
        for (int exponent = 10; exponent <= 30; ++exponent) {
            const std::int64_t length = std::int64_t{1} << exponent;
            sweep.push_back({.id = exponent,
                             .type = type,
                             .grid = {length},
                             .batch = std::max<std::int64_t>(1, inputBytes / sizeOf(type) / length),
                             .form = Form::Circular,
                             .series = Series::Lengths});
        }
    }
    return sweep;
}

std::vector<SmallRow> randomSmallRows(std::uint64_t seed) {
    constexpr std::array types{Type::Float32, Type::Float32, Type::Float64, Type::UInt8, Type::BFloat16};
    constexpr std::array boundaries{Boundary::Zero, Boundary::Reflect, Boundary::Nearest};
    Dice dice(seed);
    std::vector<SmallRow> drawn;
    for (int id = 1001; id <= 1030; ++id) {
        const int rank = std::min(dice.between(1, 4), dice.between(2, 3));
        const int logItems = dice.between(0, 12 / rank) * octave;
        SmallRow row{id, "", types.at(dice.between(0, 4)),      {sizeAt(logItems)},       {1},
                     {}, 0,  boundaries.at(dice.between(0, 2)), rank > 1 && dice.oneIn(2)};
        const int taps = 2 * dice.between(1, rank == 1 || row.isSeparable ? 10 : 5 - rank) + 1;
        for (const std::int64_t length : drawGrid(dice, rank, 26 * octave - logItems, dice.oneIn(3))) {
            row.axes.push_back(static_cast<int>(row.input.size()));
            row.input.push_back(length);
            row.kernel.push_back(taps);
        }
        if (rank == 2 && dice.oneIn(4)) {
            row.input.push_back(3);
            row.kernel.push_back(1);
        }
        drawn.push_back(std::move(row));
    }
    return drawn;
}

} // namespace gpuconv::bench
