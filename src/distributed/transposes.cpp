#include "distributed/transposes.hpp"

#include "distributed/four_step.hpp"
#include "fft/factoring.hpp"
#include "fusion/problem/lags.hpp"

#include <fmt/format.h>

#include <map>

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Line;
using fusion::Problem;

/// The number of pieces to aim for in an all-to-all, unless the caller chooses or messages would be small.
constexpr std::int64_t usualPieces = 16;

/// Below this size, the latency of a message outweighs what is gained by overlapping it with kernels.
constexpr std::int64_t smallMessageBytes = 32 << 10;

/// The room of a piece: `even` for an even piece, and the odd room after it for an odd one.
Room roomOf(Room even, int piece) {
    return static_cast<Room>(static_cast<int>(even) + piece % 2);
}

/// Builds a rank's program for `withTransposes`. The jobs at the two *ends* transform this rank's slab along
/// the dealt axis, into and out of `Room::Rows`. Between the all-to-alls, a *middle* job works on each block
/// of bins that the rank is dealt.
class TransposePlanner {
public:
    TransposePlanner(const Decomposition& decomposition, std::optional<int> dealt)
        : decomposition_(decomposition), formulas_(decomposition), cut_(decomposition.cut),
          fourStep_(dealt ? nullptr : std::make_unique<FourStep>(decomposition, program_)),
          problem_(fourStep_ ? fourStep_->asMatrix(decomposition.problem()) : decomposition.problem()),
          dealt_(dealt.value_or(std::ssize(problem_.axes) - 1)),
          length_(fourStep_ ? fourStep_->height() : lengthAlong(problem_, dealt_)), blocks_(dealBins()),
          in_(transpositionOf(fusion::inputArray)), out_(transpositionOf(fusion::outputArray)) {
        // A piece of the result comes back to where that piece of the input was, so both need the same pitch.
        in_.pitchBytes = out_.pitchBytes = std::max(in_.pitchBytes, out_.pitchBytes);
    }

    RankProgram program() && {
        program_.scheme =
            fourStep_ ? fmt::format("the axis folded to {} by {}", length_, fourStep_->length() / length_)
                      : fmt::format("{} bins of axis {} dealt out", blocks_.columns, labelOf(dealt_));
        program_.allToAlls = !fourStep_ ? 2 : problem_.isTransform() ? 3 : 4;
        program_.pieces = blocks_.pieces();

        addMiddleJobs();
        transformSlab();
        exchangePieces();
        if (fourStep_ && problem_.isTransform()) {
            binsFromMatrix();
        } else {
            transformBack();
        }
        if (problem_.kind == Problem::Kind::Convolution) {
            prepareFilter();
        }
        return std::move(program_);
    }

private:
    int labelOf(int axis) const { return problem_.axes[axis].label; }
    Cell cellOf(fusion::Array array) const { return {problem_, array, {cut_, dealt_}}; }
    Slabs rowsOf(fusion::Array array) const {
        return fourStep_ ? fourStep_->slabs() : decomposition_.slabsOf(array);
    }
    Interval ownBins(int piece) const { return blocks_.of(piece, decomposition_.rank); }

    /// The type of an array after the transform along the dealt axis. It is complex, except for real taps
    /// that are even along that axis, whose bins are real.
    Type binTypeOf(fusion::Array array) const {
        const Axis& axis = problem_.axes[dealt_];
        const bool isReal = array.line == &Axis::filter && !problem_.filter.holdsComplex() &&
                            axis.isSymmetric && axis.oddEntries.empty();
        return isReal ? realOf(problem_.type) : problem_.type;
    }

    /// Cuts the bins of the dealt axis into blocks, so that there are about as many pieces as are wanted.
    Blocks dealBins() const {
        const std::int64_t bins = problem_.isReal ? length_ / 2 + 1 : length_;
        const std::int64_t ranks = decomposition_.ranks();
        const std::int64_t bytes =
            problem_.axes[cut_].input.count * bins * cellOf(fusion::inputArray).size * sizeOf(problem_.type);
        const std::int64_t pieces = decomposition_.pieces.value_or(
            std::clamp<std::int64_t>(bytes / (ranks * ranks * smallMessageBytes), 1, usualPieces));
        return {bins, std::max<std::int64_t>(bins / (ranks * pieces), 1), decomposition_.ranks()};
    }

    /// How an array moves between slabs and blocks of bins. The result of a folded transform is in natural
    /// order when it is read row after row, so it goes straight to the output's slabs, which need not be
    /// whole rows.
    Transposition transpositionOf(fusion::Array array) const {
        const bool isNatural = fourStep_ && problem_.isTransform() && array.line == &Axis::output;
        return {blocks_,
                isNatural ? decomposition_.output
                          : Transposition::cellsOfRows(rowsOf(array), blocks_.columns),
                decomposition_.rank, cellOf(array).size * sizeOf(binTypeOf(array))};
    }

    /// For a job at one of the ends, the offset of its element in the slab side of a transposition, at `bin`
    /// of the dealt axis.
    Expr offsetIn(const Transposition& slab, fusion::Array array, const Expr& bin) const {
        const Cell cell = cellOf(array);
        return slab.offsetOf(formulas_.index(labelOf(cut_)), bin, cell.size) +
               formulas_.offsetIn(cell, problem_, array);
    }

    fusion::Memory slabMemory() {
        return formulas_.memory(program_, Room::Rows, problem_.type, in_.slabBytes() / sizeOf(problem_.type));
    }

    // The ends: the jobs on this rank's slab, before and after the all-to-alls

    /// The terms of an operand that the transform along the dealt axis takes.
    Line termsOf(fusion::Array array) const {
        const Axis& axis = problem_.axes[dealt_];
        Line line = axis.*array.line;
        if (line.boundary == Boundary::Zero) {
            line.support = intersection(line.support, line.stored());
        }
        if (axis.period() == 0 && !problem_.isTransform()) {
            line.support = intersection(line.support, array.line == &Axis::filter
                                                          ? axis.lags
                                                          : axis.output.stored() - problem_.delays(axis));
        }
        line.support = line.support.isEmpty() ? Interval{0, -1} : line.support;
        line.period = 0;
        line.flips = false;
        return line;
    }

    /// The problem at one end, on this rank's rows of an array. It transforms along the dealt axis, whose
    /// line in the array is `samples`: forward for an operand, and back for the output. If the array is a
    /// transform's spectrum, and so holds bins already, the problem is pointwise.
    Problem endOf(fusion::Array array, const Line& samples) const {
        const bool isLast = array.line == &Axis::output;
        const Problem::Kind kind = isLast ? Problem::Kind::Inverse : Problem::Kind::Forward;
        const fusion::Array spectrum = isLast ? fusion::inputArray : fusion::outputArray;

        Problem end = visitOf(problem_, array, cut_, rowsOf(array)[decomposition_.rank].size());
        if (!problem_.isTransform() || problem_.kind == kind) {
            Axis& axis = end.axes[dealt_];
            axis.kind = Axis::Kind::Convolved;
            axis.grid = length_;
            (isLast ? axis.output : axis.input) = samples;
            axis.*spectrum.line = Line::plain(blocks_.columns, 0);
            end.kind = kind;
            end.isReal = problem_.isReal;
        }

        // These strides only tell the planner which elements are neighbours.
        layOut(end, spectrum, cellOf(array), {{cut_, blocks_.columns}, {dealt_, 1}});
        if (fourStep_) {
            layOut(end, isLast ? fusion::outputArray : fusion::inputArray, cellOf(array),
                   {{cut_, 1}, {dealt_, end.axes[cut_].extent.bound}});
        }
        return end;
    }

    /// The first problem for the input or the filter, still without its store, and the expression of the bins
    /// that it gives. There is none if this rank has no rows. On a folded axis, this first adds to the script
    /// what brings the rank its columns.
    std::optional<std::pair<Problem, Expr>> firstJob(fusion::Array array, Script& script) {
        const std::optional columns =
            fourStep_ ? std::optional(fourStep_->spread(array, script)) : std::nullopt;
        if (rowsOf(array)[decomposition_.rank].isEmpty()) {
            return std::nullopt;
        }
        if (!columns) {
            return std::pair(endOf(array, termsOf(array)), formulas_.value(true));
        }
        Problem first = endOf(array, Line::plain(columns->rows, 0));
        Formulas::generate(first, columns->value);
        return std::pair(first, formulas_.value(true) * fourStep_->twiddle());
    }

    void transformSlab() {
        if (auto first = firstJob(fusion::inputArray, program_.apply)) {
            auto& [problem, bins] = *first;
            const Expr offset = offsetIn(in_, fusion::inputArray, formulas_.index(labelOf(dealt_)));
            formulas_.scatter(problem, {formulas_.writeOf(slabMemory(), offset, bins)});
            program_.apply.emplace_back(Compute{program_.add({problem})});
        }
    }

    void transformBack() {
        if (!rowsOf(fusion::outputArray)[decomposition_.rank].isEmpty()) {
            const Expr bins = formulas_.readAt(
                slabMemory(), offsetIn(out_, fusion::outputArray, formulas_.index(labelOf(dealt_))));
            Problem last = endOf(fusion::outputArray, fourStep_ ? Line::plain(fourStep_->outputRows(), 0)
                                                                : problem_.axes[dealt_].output);
            last.scale = problem_.scale / static_cast<double>(problem_.isTransform() ? 1 : length_);
            Formulas::generate(last, fourStep_ ? bins * conj(fourStep_->twiddle()) : bins);
            if (fourStep_) {
                formulas_.scatter(last, fourStep_->keep(formulas_.value(!problem_.isReal)));
            }
            program_.apply.emplace_back(
                Compute{program_.add(fourStep_ ? fusion::Job{last} : lastJob(decomposition_, last))});
        }
        if (fourStep_) {
            fourStep_->collect(program_.apply);
        }
    }

    /// Adds the last job of a folded transform, which copies the results from `Room::Rows` to the caller's
    /// output. It scales them, and for an inverse transform takes their conjugates or their real parts.
    void binsFromMatrix() {
        const Interval own = decomposition_.own(fusion::outputArray);
        if (own.isEmpty()) {
            return;
        }
        const Problem& whole = decomposition_.problem();
        const Cell cell(whole, fusion::outputArray, {cut_});
        const Expr bin = formulas_.readAt(slabMemory(),
                                          out_.offsetOf(formulas_.index(labelOf(cut_)) + own.low, cell.size) +
                                              formulas_.offsetIn(cell, whole, fusion::outputArray));

        Problem last = visitOf(whole, fusion::outputArray, cut_, own.size());
        last.scale = whole.scale;
        Formulas::generate(last, whole.kind == Problem::Kind::Forward ? bin
                                 : whole.isReal                       ? real(bin)
                                                                      : conj(bin));
        program_.apply.emplace_back(Compute{program_.add(lastJob(decomposition_, last))});
    }

    // The middle: the jobs on this rank's blocks of bins

    /// The whole problem along the other axes, for a block of `width` bins of the dealt axis, which becomes a
    /// batch. `Compute::numbers` must start with the block's first bin.
    Problem middleFor(std::int64_t width) const {
        const Problem& whole =
            problem_.isTransform() ? decomposition_.problem() : decomposition_.spec.withAllLags;
        Problem middle = fourStep_ ? fourStep_->asMatrix(whole) : whole;
        const bool hasTaps = middle.kind == Problem::Kind::Convolution;
        const Line bins = Line::plain(width, 0);
        middle.axes[dealt_] = {.input = bins,
                               .filter = hasTaps ? bins : Line(),
                               .output = bins,
                               .label = labelOf(dealt_),
                               .extent = {width}};

        for (const fusion::Array array : {fusion::inputArray, fusion::filterArray, fusion::outputArray}) {
            layOut(middle, array, cellOf(array), {{cut_, width}, {dealt_, 1}});
            middle.*array.operand = {.type = binTypeOf(array), .isMatrix = (middle.*array.operand).isMatrix};
        }
        middle.axes.front().extent = middle.axes.front().extent.fixed();
        middle.isReal = middle.inPlace = middle.keepsTaps = middle.ignoresZeroTaps = false;
        middle.scale = 1;
        middle.method.reset();
        if (middle.onSpectrum) {
            const Expr bin = formulas_.index(labelOf(dealt_)) + formulas_.number(0, blocks_.columns - 1);
            middle.onSpectrum = std::make_shared<const fusion::Function>(
                fourStep_ ? fourStep_->spectrumFunction(bin)
                          : formulas_.at(*middle.onSpectrum, labelOf(dealt_), bin));
        }
        fusion::numberFilters(middle);
        return middle.isTransform() ? middle : fusion::withOwnLags(middle);
    }

    /// Fills `middles_`. Blocks of the same width share a job, but each has its own spectrum of the filter.
    void addMiddleJobs() {
        std::map<std::int64_t, std::size_t> jobs;
        for (int piece = 0; piece < blocks_.pieces() && !ownBins(piece).isEmpty(); ++piece) {
            const std::int64_t width = ownBins(piece).size();
            if (!jobs.contains(width)) {
                jobs[width] = program_.add({middleFor(width)});
            }
            Compute& compute = middles_.emplace_back(Compute{.job = jobs[width],
                                                             .input = roomOf(Room::EvenIn, piece),
                                                             .output = roomOf(Room::EvenOut, piece),
                                                             .numbers = {ownBins(piece).low}});
            if (problem_.kind == Problem::Kind::Convolution) {
                compute.spectrum = program_.addSpectrum(compute.job);
            }
            program_.reserve(roomOf(Room::EvenIn, piece), in_.blockBytes(piece));
            program_.reserve(roomOf(Room::EvenOut, piece), problem_.axes[cut_].output.count * width *
                                                               cellOf(fusion::outputArray).size *
                                                               sizeOf(problem_.type));
        }
    }

    /// Adds the two all-to-alls and the middle jobs to the script. While a piece is computed, the next one
    /// arrives and the one before leaves.
    void exchangePieces() {
        const int pieces = blocks_.pieces();
        program_.apply.emplace_back(Wait{});
        for (int piece = -1; piece <= pieces; ++piece) {
            const bool computes = piece >= 0 && piece < std::ssize(middles_);
            if (computes) {
                program_.apply.emplace_back(middles_[piece]);
            }
            Exchange exchange;
            if (const int next = piece + 1; next < pieces) {
                in_.toBlocks(exchange, next, {Room::Rows, next * in_.pieceBytes()},
                             {roomOf(Room::EvenIn, next)});
            }
            if (const int done = piece - 1; done >= 0) {
                out_.toSlabs(exchange, done, {Room::Rows, done * out_.pieceBytes()},
                             {roomOf(Room::EvenOut, done)});
            }
            program_.apply.emplace_back(exchange);
            if (computes) {
                program_.apply.emplace_back(Wait{});
            }
        }
    }

    // The filter

    /// Gives a step for each entry of the filter, which runs `first` and stores the bins of only `pieces`
    /// pieces. The caller sets the second of `Compute::numbers` to the first of those pieces.
    std::vector<Compute> addFilterJobs(const Transposition& taps, int pieces, Problem first,
                                       const Expr& bins) {
        const Type type = binTypeOf(fusion::filterArray);
        const fusion::Memory memory =
            formulas_.memory(program_, Room::Rows, type, pieces * taps.pieceBytes() / sizeOf(type));
        const Expr bin = formulas_.index(labelOf(dealt_));
        const Expr firstPiece = formulas_.number(1, blocks_.pieces() - 1);
        const Expr piece = quotient(bin, blocks_.width * blocks_.ranks) - firstPiece;
        const Expr offset =
            offsetIn(taps, fusion::filterArray, bin) - firstPiece * (taps.pieceBytes() / sizeOf(type));
        const Expr stored = isComplex(type) ? bins : real(bins);
        formulas_.scatter(first, {formulas_.writeOf(memory, offset, stored, piece >= 0 && piece < pieces)});

        std::map<bool, std::size_t> jobs;
        std::vector<Compute> computes;
        for (const Entry& entry : entriesOf(problem_, cellOf(fusion::filterArray), dealt_)) {
            const bool isOdd = entry.isOdd && problem_.axes[dealt_].filter.oddSide != 0;
            if (!jobs.contains(isOdd)) {
                first.axes[dealt_].oddEntries.assign(isOdd ? 1 : 0, 0);
                jobs[isOdd] = program_.add({first});
            }
            computes.push_back({.job = jobs[isOdd],
                                .taps = fourStep_ ? std::nullopt : std::optional(entry.taps),
                                .numbers = {entry.offset, 0}});
        }
        return computes;
    }

    /// Writes the script of `setKernel`, which deals out the filter's bins and prepares a spectrum for each
    /// block. A filter can be far larger than the input. Rather than take more memory, a rank then repeats
    /// the filter's transform along the dealt axis, and keeps other pieces each time.
    void prepareFilter() {
        Script& script = program_.setKernel;
        const Transposition taps = transpositionOf(fusion::filterArray);
        const auto first = firstJob(fusion::filterArray, script);
        const std::int64_t room = program_.roomBytes[static_cast<std::size_t>(Room::Rows)];
        const auto perRound = static_cast<int>(
            std::clamp<std::int64_t>(first ? room / taps.pieceBytes() : 1, 1, blocks_.pieces()));
        const std::vector<Compute> computes =
            first ? addFilterJobs(taps, perRound, first->first, first->second) : std::vector<Compute>();

        for (int piece = 0; piece < blocks_.pieces(); ++piece) {
            for (Compute compute : piece % perRound == 0 ? computes : std::vector<Compute>()) {
                compute.numbers.back() = piece;
                script.emplace_back(compute);
            }
            Exchange exchange;
            taps.toBlocks(exchange, piece, {Room::Rows, piece % perRound * taps.pieceBytes()},
                          {Room::EvenIn});
            script.insert(script.end(), {Wait{}, exchange});
            if (piece < std::ssize(middles_)) {
                program_.reserve(Room::EvenIn, taps.blockBytes(piece));
                script.emplace_back(Prepare{middles_[piece].spectrum.value_or(0), Room::EvenIn});
            }
        }
    }

    const Decomposition& decomposition_;
    Formulas formulas_;
    int cut_;
    RankProgram program_;
    std::unique_ptr<FourStep> fourStep_;
    Problem problem_; ///< The whole problem; as a matrix if the cut is folded.
    int dealt_;
    std::int64_t length_; ///< The length of the transform along the dealt axis.
    Blocks blocks_;
    Transposition in_;             ///< Takes the input's bins from slabs to blocks.
    Transposition out_;            ///< Takes the results back.
    std::vector<Compute> middles_; ///< The middle step of each piece in which this rank has bins.
};

} // namespace

std::int64_t lengthAlong(const Problem& problem, int axis) {
    const Axis& own = problem.axes[axis];
    return problem.isTransform() ? own.grid
           : own.period() > 0    ? own.period()
                                 : fft::smoothLength(fusion::shortestPaddedLength(problem, own));
}

RankProgram withTransposes(const Decomposition& decomposition, std::optional<int> dealt) {
    return TransposePlanner(decomposition, dealt).program();
}

} // namespace gpuconv::distributed
