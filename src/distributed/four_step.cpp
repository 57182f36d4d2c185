#include "distributed/four_step.hpp"

#include "fft/factoring.hpp"
#include "fft/roots.hpp"
#include "operations/expr_state.hpp"

#include <bit>
#include <cmath>
#include <map>

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Line;
using fusion::Node;
using fusion::Problem;

/// The preferred length of a column. A transform this long still takes one pass.
constexpr std::int64_t usualHeight = 1024;

/// A column should have this many bins for each rank, so that each rank gets some in each piece.
constexpr std::int64_t binsPerRank = 32;

/// The square root, rounded down to a power of 2.
std::int64_t squareRootOf(std::int64_t n) {
    return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::sqrt(n))));
}

std::int64_t heightFor(std::int64_t length, int ranks) {
    const auto needed =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(binsPerRank * ranks)));
    return std::min(squareRootOf(length), std::max(usualHeight, needed));
}

} // namespace

FourStep::FourStep(const Decomposition& decomposition, RankProgram& program)
    : decomposition_(decomposition), problem_(decomposition.problem()),
      axis_(problem_.axes[decomposition.cut]), program_(program), formulas_(decomposition) {
    chooseGrid();
    columns_.ranks = decomposition.ranks();
    columns_.width = ceilDivide(columns_.columns, decomposition.ranks());

    // To keep the table small, `twiddle` multiplies two of its roots of unity. It has those with exponents
    // below `fine`, and then those whose exponents are multiples of `fine`.
    const std::int64_t fine = squareRootOf(length());
    for (std::int64_t k = 0; k < length(); k += k < fine ? 1 : fine) {
        program.twiddles.push_back(fft::rootOfUnity(k, length()).rounded());
    }
}

/// Chooses L1 and L2. A transform or an `onSpectrum` needs L to be the axis's own length or period. Any other
/// periodic convolution takes its period too, if that has a divisor within a factor of 4 of the wanted
/// height. Otherwise the grid is padded, and any period is met by extending the filter periodically.
void FourStep::chooseGrid() {
    if (const std::int64_t period = problem_.isTransform() ? axis_.grid : axis_.period(); period > 0) {
        const auto wanted = static_cast<double>(heightFor(period, decomposition_.ranks()));
        const auto distance = [&](std::int64_t n) {
            return std::abs(std::log2(static_cast<double>(n) / wanted));
        };
        height_ = std::ranges::min(fft::divisors(period), {}, distance);
        columns_.columns = period / height_;
        if (problem_.isTransform() || problem_.onSpectrum || distance(height_) <= 2) {
            return;
        }
    }
    const std::int64_t shortest = fusion::shortestPaddedLength(problem_, axis_);
    height_ = heightFor(shortest, decomposition_.ranks());
    columns_.columns = fft::smoothLength(ceilDivide(shortest, height_));
}

Problem FourStep::asMatrix(Problem problem) const {
    const bool hasTaps = problem.kind == Problem::Kind::Convolution;
    const Line row = Line::plain(columns_.columns, 0);
    Axis& axis = problem.axes[decomposition_.cut];
    axis = {.input = row,
            .filter = hasTaps ? row : Line(),
            .output = row,
            .kind = axis.kind,
            .label = axis.label,
            .grid = row.count};
    axis.input.period = problem.isTransform() ? 0 : row.count;
    if (axis_.filter.flips) {
        axis.filter.flips = true;
        axis.filter.support = hull(row.support, -row.support);
    }

    const Line column = Line::plain(height_, 0);
    problem.axes.push_back({.input = column,
                            .filter = hasTaps ? column : Line(),
                            .output = column,
                            .label = problem.axes.back().label + 1});
    problem.isReal = problem.isReal && !problem.isTransform();
    problem.kind = problem.isTransform() ? Problem::Kind::Forward : problem.kind;
    return problem;
}

Slabs FourStep::slabs() const {
    Slabs slabs(decomposition_.ranks());
    for (int rank = 0; rank < decomposition_.ranks(); ++rank) {
        slabs[rank] = columns_.of(0, rank);
    }
    return slabs;
}

std::vector<Stretch> FourStep::stretchesOnGrid(fusion::Array array) const {
    Line line = axis_.*array.line;
    Interval terms = line.support;
    if (problem_.isTransform() || length() == axis_.period()) {
        line.period = 0;
    } else if (array.line != &Axis::output) {
        terms = array.line == &Axis::filter ? axis_.lags : axis_.output.stored() - problem_.delays(axis_);
    }
    return wrapped(stretchesOf(line, terms), length());
}

FourStep::Route FourStep::routeOf(fusion::Array array, bool isComplex) {
    Route route{Cell(problem_, array, {decomposition_.cut}),
                isComplex ? problem_.type : realOf(problem_.type)};
    const std::int64_t size = sizeOf(route.type);
    std::int64_t inRows = 0;
    std::int64_t inColumns = 0;
    for (const Stretch& stretch : stretchesOnGrid(array)) {
        Slabs cells = decomposition_.slabsOf(array);
        std::ranges::transform(cells, cells.begin(), [&](Interval slab) { return stretch.from(slab).terms; });
        const Transposition moves(columns_, cells, decomposition_.rank, route.cell.size * size);
        route.shipments.push_back(
            {stretch, stretch.from(decomposition_.own(array)), moves, inRows, inColumns});
        inRows += moves.slabBytes() / size;
        inColumns += moves.blockBytes(0) / size;
    }
    route.rows = formulas_.memory(program_, Room::Rows, route.type, inRows);
    route.columns = formulas_.memory(program_, Room::Columns, route.type, inColumns);
    return route;
}

Exchange FourStep::exchangeOf(const Route& route, decltype(&Transposition::toBlocks) add) const {
    Exchange exchange;
    for (const Shipment& shipment : route.shipments) {
        (shipment.moves.*add)(exchange, 0, {Room::Rows, shipment.inRows * sizeOf(route.type)},
                              {Room::Columns, shipment.inColumns * sizeOf(route.type)});
    }
    return exchange;
}

std::pair<Expr, Expr> FourStep::inRows(const Route& route, const Shipment& shipment,
                                       fusion::Array array) const {
    const Stretch& own = shipment.own;
    const Expr element = formulas_.index(axis_.label) + decomposition_.own(array).low;
    const Expr position = (element - own.element) * own.step + own.terms.low;
    return {shipment.moves.offsetOf(position, route.cell.size) +
                formulas_.offsetIn(route.cell, problem_, array) + shipment.inRows,
            element >= own.elements().low && element <= own.elements().high};
}

std::pair<Expr, Expr> FourStep::inColumns(const Route& route, const Shipment& shipment,
                                          fusion::Array array) const {
    const Interval own = columns_.of(0, decomposition_.rank);
    const Expr row = formulas_.index(problem_.axes.back().label + 1);
    const Expr column = formulas_.index(axis_.label);
    const Expr position = row * columns_.columns + column + own.low;
    const Expr cell = (row - shipment.moves.rows().low) * own.size() + column;
    return {cell * route.cell.size + formulas_.offsetIn(route.cell, problem_, array) + shipment.inColumns,
            position >= shipment.stretch.terms.low && position <= shipment.stretch.terms.high};
}

/// Conjugates the input of an inverse transform, which is computed as the forward one between two
/// conjugations. In the half spectrum of real data, it also doubles each bin that stands for its mirror image
/// too. The input of any other problem stays as it is.
Expr FourStep::conjugatedForInverse(const Expr& value) const {
    if (problem_.kind != Problem::Kind::Inverse) {
        return value;
    }
    const Expr k = formulas_.index(axis_.label) + decomposition_.own(fusion::inputArray).low;
    return conj(problem_.isReal ? select(k * 2 % length() == 0, value, value * 2.0) : value);
}

std::size_t FourStep::addPacking(const Route& route, fusion::Array array, bool isOdd) {
    const Expr value = conjugatedForInverse(formulas_.value(isComplex(route.type)));
    std::vector<fusion::Write> writes;
    for (const Shipment& shipment : route.shipments) {
        if (!shipment.own.terms.isEmpty()) {
            const auto [offset, isInside] = inRows(route, shipment, array);
            writes.push_back(formulas_.writeOf(
                route.rows, offset, isOdd && shipment.stretch.isOddSide ? -value : value, isInside));
        }
    }
    Problem pack = visitOf(problem_, array, decomposition_.cut, decomposition_.own(array).size());
    formulas_.scatter(pack, writes);
    return program_.add({pack});
}

FourStep::Columns FourStep::spread(fusion::Array array, Script& script) {
    const bool isFilter = array.line == &Axis::filter;
    const Route route = routeOf(array, isFilter ? problem_.filter.holdsComplex() : loadsComplex(problem_));
    const Exchange exchange = exchangeOf(route, &Transposition::toBlocks);

    if (!exchange.sends.empty() && !isFilter) {
        script.emplace_back(Compute{addPacking(route, array, false)});
    } else if (!exchange.sends.empty()) {
        std::map<bool, std::size_t> jobs;
        for (const Entry& entry : entriesOf(problem_, route.cell, decomposition_.cut)) {
            const bool isOdd = entry.isOdd && axis_.filter.oddSide != 0;
            if (!jobs.contains(isOdd)) {
                jobs[isOdd] = addPacking(route, array, isOdd);
            }
            script.emplace_back(Compute{.job = jobs[isOdd], .taps = entry.taps, .numbers = {entry.offset}});
        }
    }
    script.insert(script.end(), {Wait{}, exchange});

    Columns columns{formulas_.zero(), 1};
    for (const Shipment& shipment : route.shipments) {
        const auto [offset, isInside] = inColumns(route, shipment, array);
        columns.value = columns.value + formulas_.readAt(route.columns, offset, isInside);
        columns.rows = std::max(columns.rows, shipment.moves.rows().high + 1);
    }
    return columns;
}

std::int64_t FourStep::outputRows() const {
    std::int64_t last = 0;
    for (const Stretch& stretch : stretchesOnGrid(fusion::outputArray)) {
        last = std::max(last, stretch.terms.high);
    }
    return last / columns_.columns + 1;
}

std::vector<fusion::Write> FourStep::keep(const Expr& value) {
    const Route route = routeOf(fusion::outputArray, !problem_.isReal);
    std::vector<fusion::Write> writes;
    for (const Shipment& shipment : route.shipments) {
        const auto [offset, isInside] = inColumns(route, shipment, fusion::outputArray);
        writes.push_back(formulas_.writeOf(route.columns, offset, value, isInside));
    }
    return writes;
}

void FourStep::collect(Script& script) {
    const Route route = routeOf(fusion::outputArray, !problem_.isReal);
    script.insert(script.end(), {Wait{}, exchangeOf(route, &Transposition::toSlabs)});
    if (decomposition_.own(fusion::outputArray).isEmpty()) {
        return;
    }

    Expr value = formulas_.zero();
    for (const Shipment& shipment : route.shipments) {
        if (!shipment.own.terms.isEmpty()) {
            const auto [offset, isInside] = inRows(route, shipment, fusion::outputArray);
            value = value + formulas_.readAt(route.rows, offset, isInside);
        }
    }
    Problem unpack = visitOf(problem_, fusion::outputArray, decomposition_.cut,
                             decomposition_.own(fusion::outputArray).size());
    Formulas::generate(unpack, value);
    script.emplace_back(Compute{program_.add(lastJob(decomposition_, unpack))});
}

Expr FourStep::twiddle() const {
    const std::int64_t fine = squareRootOf(length());
    const fusion::Memory table =
        formulas_.memory(program_, Room::Twiddles, problem_.type, std::ssize(program_.twiddles));
    const Expr exponent = formulas_.index(problem_.axes.back().label + 1) *
                          (formulas_.index(axis_.label) + columns_.of(0, decomposition_.rank).low);
    const Expr coarse = quotient(exponent, fine);
    return formulas_.readAt(table, exponent % fine) *
           formulas_.readAt(table, select(coarse > 0, coarse + (fine - 1), 0));
}

/// For real data, operations see only the lower half of the spectrum, but the matrix holds all of it. So a
/// bin of the upper half is conjugated, goes through the function as its mirror image, and is conjugated
/// back.
fusion::Function FourStep::spectrumFunction(const Expr& k1) const {
    const Expr k = formulas_.index(axis_.label) * height_ + k1;
    if (!problem_.isReal) {
        return formulas_.at(*problem_.onSpectrum, axis_.label, k);
    }

    const Expr isMirrored = k > length() / 2;
    const auto flipped = [&](const fusion::Formula& imaginary) {
        return stateOf(select(isMirrored, -formulas_.of({imaginary}), formulas_.of({imaginary}))).parts.re;
    };
    fusion::Function function =
        formulas_.at(*problem_.onSpectrum, axis_.label, select(isMirrored, length() - k, k))
            .rewritten([&](const Node& leaf) {
                return leaf.isOfChannel() && leaf.component == 1 ? flipped(fusion::make(leaf)) : nullptr;
            });
    function.value.im = function.value.im ? flipped(function.value.im) : nullptr;
    return function;
}

} // namespace gpuconv::distributed
