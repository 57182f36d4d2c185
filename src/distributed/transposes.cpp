#include "distributed/transposes.hpp"

#include "distributed/folding.hpp"
#include "fft/factoring.hpp"
#include "fusion/problem/lags.hpp"

#include <fmt/format.h>

#include <map>

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Line;
using fusion::Problem;

constexpr std::int64_t usualPieces = 16;

/// Below this, the latency of a message outweighs what overlap gains.
constexpr std::int64_t smallMessageBytes = 32 << 10;

Room slotOf(Room even, int piece) {
    return static_cast<Room>(static_cast<int>(even) + piece % 2);
}

class TransposePlanner {
public:
    TransposePlanner(const Share& share, std::optional<int> dealt)
        : share_(share), formulas_(share), cut_(share.cut),
          folding_(dealt ? nullptr : std::make_unique<Folding>(share, plan_)),
          problem_(folding_ ? folding_->folded(share.problem()) : share.problem()),
          dealt_(dealt.value_or(std::ssize(problem_.axes) - 1)),
          length_(folding_ ? folding_->height() : lengthAlong(problem_, dealt_)), blocks_(dealBins()),
          in_(transpositionOf(fusion::inputArray)), out_(transpositionOf(fusion::outputArray)) {
        // A piece of the result comes back to where that piece of the input was.
        in_.pitchBytes = out_.pitchBytes = std::max(in_.pitchBytes, out_.pitchBytes);
    }

    Blueprint plan() && {
        plan_.scheme = folding_
                           ? fmt::format("the axis folded to {} by {}", length_, folding_->length() / length_)
                           : fmt::format("{} bins of axis {} dealt out", blocks_.columns, labelOf(dealt_));
        plan_.allToAlls = !folding_ ? 2 : problem_.isTransform() ? 3 : 4;
        plan_.pieces = blocks_.pieces();

        addMiddleJobs();
        transformSlab();
        exchangePieces();
        if (folding_ && problem_.isTransform()) {
            unfoldBins();
        } else {
            transformBack();
        }
        if (problem_.kind == Problem::Kind::Convolution) {
            prepareKernel();
        }
        return std::move(plan_);
    }

private:
    int labelOf(int axis) const { return problem_.axes[axis].label; }
    Cell cellOf(fusion::Array array) const { return {problem_, array, {cut_, dealt_}}; }
    Slabs rowsOf(fusion::Array array) const { return folding_ ? folding_->slabs() : share_.slabsOf(array); }
    Interval ownBins(int piece) const { return blocks_.of(piece, share_.rank); }

    /// Real taps that are even along the axis have real bins.
    Type binTypeOf(fusion::Array array) const {
        const Axis& axis = problem_.axes[dealt_];
        const bool isReal = array.line == &Axis::kernel && !problem_.kernel.holdsComplex() &&
                            axis.isSymmetric && axis.oddEntries.empty();
        return isReal ? realOf(problem_.type) : problem_.type;
    }

    Blocks dealBins() const {
        const std::int64_t bins = problem_.isReal ? length_ / 2 + 1 : length_;
        const std::int64_t ranks = share_.ranks();
        const std::int64_t bytes =
            problem_.axes[cut_].input.count * bins * cellOf(fusion::inputArray).size * sizeOf(problem_.type);
        const std::int64_t pieces = share_.pieces.value_or(
            std::clamp<std::int64_t>(bytes / (ranks * ranks * smallMessageBytes), 1, usualPieces));
        return {bins, std::max<std::int64_t>(bins / (ranks * pieces), 1), share_.ranks()};
    }

    /// The bins of a folded transform are in natural order as they are, row after row.
    Transposition transpositionOf(fusion::Array array) const {
        const bool isNatural = folding_ && problem_.isTransform() && array.line == &Axis::output;
        return {blocks_,
                isNatural ? share_.output : Transposition::cellsOfRows(rowsOf(array), blocks_.columns),
                share_.rank, cellOf(array).size * sizeOf(binTypeOf(array))};
    }

    /// Where a job along the dealt axis has its bin in the slab.
    Expr offsetIn(const Transposition& slab, fusion::Array array, const Expr& bin) const {
        const Cell cell = cellOf(array);
        return slab.offsetOf(formulas_.index(labelOf(cut_)), bin, cell.size) +
               formulas_.offsetIn(cell, problem_, array);
    }

    fusion::Memory slabMemory() {
        return formulas_.memory(plan_, Room::Rows, problem_.type, in_.slabBytes() / sizeOf(problem_.type));
    }

    // The ends

    /// The terms of an operand that the transform along the dealt axis takes.
    Line termsOf(fusion::Array array) const {
        const Axis& axis = problem_.axes[dealt_];
        Line line = axis.*array.line;
        if (line.boundary == Boundary::Zero) {
            line.support = intersection(line.support, line.stored());
        }
        if (axis.period() == 0 && !problem_.isTransform()) {
            line.support = intersection(line.support, array.line == &Axis::kernel
                                                          ? axis.lags
                                                          : axis.output.stored() - problem_.delays(axis));
        }
        line.support = line.support.isEmpty() ? Interval{0, -1} : line.support;
        line.period = 0;
        line.flips = false;
        return line;
    }

    /// This rank's rows of an array, with a transform along the dealt axis unless they hold bins already.
    Problem endOf(fusion::Array array, const Line& samples) const {
        const bool isLast = array.line == &Axis::output;
        const Problem::Kind kind = isLast ? Problem::Kind::Inverse : Problem::Kind::Forward;
        const fusion::Array spectrum = isLast ? fusion::inputArray : fusion::outputArray;

        Problem end = visitOf(problem_, array, cut_, rowsOf(array)[share_.rank].size());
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
        if (folding_) {
            layOut(end, isLast ? fusion::outputArray : fusion::inputArray, cellOf(array),
                   {{cut_, 1}, {dealt_, end.axes[cut_].extent.bound}});
        }
        return end;
    }

    /// The first job for an operand, without its store, and the bins that it gives. None if it has no rows.
    std::optional<std::pair<Problem, Expr>> firstJob(fusion::Array array, Script& script) {
        const std::optional columns =
            folding_ ? std::optional(folding_->spread(array, script)) : std::nullopt;
        if (rowsOf(array)[share_.rank].isEmpty()) {
            return std::nullopt;
        }
        if (!columns) {
            return std::pair(endOf(array, termsOf(array)), formulas_.value(true));
        }
        Problem first = endOf(array, Line::plain(columns->rows, 0));
        Formulas::generate(first, columns->value);
        return std::pair(first, formulas_.value(true) * folding_->twiddle());
    }

    void transformSlab() {
        if (auto first = firstJob(fusion::inputArray, plan_.apply)) {
            auto& [problem, bins] = *first;
            const Expr offset = offsetIn(in_, fusion::inputArray, formulas_.index(labelOf(dealt_)));
            formulas_.scatter(problem, {formulas_.writeOf(slabMemory(), offset, bins)});
            plan_.apply.emplace_back(Compute{plan_.add({problem})});
        }
    }

    void transformBack() {
        if (!rowsOf(fusion::outputArray)[share_.rank].isEmpty()) {
            const Expr bins = formulas_.readAt(
                slabMemory(), offsetIn(out_, fusion::outputArray, formulas_.index(labelOf(dealt_))));
            Problem last = endOf(fusion::outputArray, folding_ ? Line::plain(folding_->outputRows(), 0)
                                                               : problem_.axes[dealt_].output);
            last.scale = problem_.scale / static_cast<double>(problem_.isTransform() ? 1 : length_);
            Formulas::generate(last, folding_ ? bins * conj(folding_->twiddle()) : bins);
            if (folding_) {
                formulas_.scatter(last, folding_->keep(formulas_.value(!problem_.isReal)));
            }
            plan_.apply.emplace_back(
                Compute{plan_.add(folding_ ? fusion::Job{last} : lastJob(share_, last))});
        }
        if (folding_) {
            folding_->collect(plan_.apply);
        }
    }

    void unfoldBins() {
        const Interval own = share_.own(fusion::outputArray);
        if (own.isEmpty()) {
            return;
        }
        const Problem& whole = share_.problem();
        const Cell cell(whole, fusion::outputArray, {cut_});
        const Expr bin = formulas_.readAt(slabMemory(),
                                          out_.offsetOf(formulas_.index(labelOf(cut_)) + own.low, cell.size) +
                                              formulas_.offsetIn(cell, whole, fusion::outputArray));

        Problem last = visitOf(whole, fusion::outputArray, cut_, own.size());
        last.scale = whole.scale;
        Formulas::generate(last, whole.kind == Problem::Kind::Forward ? bin
                                 : whole.isReal                       ? real(bin)
                                                                      : conj(bin));
        plan_.apply.emplace_back(Compute{plan_.add(lastJob(share_, last))});
    }

    // The middle

    /// The whole problem along the other axes, for a block of bins. The call's first number is its first bin.
    Problem middleFor(std::int64_t width) const {
        const Problem& whole = problem_.isTransform() ? share_.problem() : share_.spec.withAllLags;
        Problem middle = folding_ ? folding_->folded(whole) : whole;
        const bool hasTaps = middle.kind == Problem::Kind::Convolution;
        const Line bins = Line::plain(width, 0);
        middle.axes[dealt_] = {.input = bins,
                               .kernel = hasTaps ? bins : Line(),
                               .output = bins,
                               .label = labelOf(dealt_),
                               .extent = {width}};

        for (const fusion::Array array : {fusion::inputArray, fusion::kernelArray, fusion::outputArray}) {
            layOut(middle, array, cellOf(array), {{cut_, width}, {dealt_, 1}});
            middle.*array.operand = {.type = binTypeOf(array), .isMatrix = (middle.*array.operand).isMatrix};
        }
        middle.axes.front().extent = middle.axes.front().extent.fixed();
        middle.isReal = middle.inPlace = false;
        middle.scale = 1;
        middle.method.reset();
        if (middle.onSpectrum) {
            const Expr bin = formulas_.index(labelOf(dealt_)) + formulas_.number(0, blocks_.columns - 1);
            middle.onSpectrum = std::make_shared<const fusion::Function>(
                folding_ ? folding_->filter(bin) : formulas_.at(*middle.onSpectrum, labelOf(dealt_), bin));
        }
        fusion::numberKernels(middle);
        return middle.isTransform() ? middle : fusion::withOwnLags(middle);
    }

    void addMiddleJobs() {
        std::map<std::int64_t, std::size_t> jobs;
        for (int piece = 0; piece < blocks_.pieces() && !ownBins(piece).isEmpty(); ++piece) {
            const std::int64_t width = ownBins(piece).size();
            if (!jobs.contains(width)) {
                jobs[width] = plan_.add({middleFor(width)});
            }
            Compute& compute = middles_.emplace_back(Compute{.job = jobs[width],
                                                             .input = slotOf(Room::EvenIn, piece),
                                                             .output = slotOf(Room::EvenOut, piece),
                                                             .numbers = {ownBins(piece).low}});
            if (problem_.kind == Problem::Kind::Convolution) {
                compute.spectrum = plan_.addSpectrum(compute.job);
            }
            plan_.reserve(slotOf(Room::EvenIn, piece), in_.blockBytes(piece));
            plan_.reserve(slotOf(Room::EvenOut, piece), problem_.axes[cut_].output.count * width *
                                                            cellOf(fusion::outputArray).size *
                                                            sizeOf(problem_.type));
        }
    }

    /// While a piece is computed, the next one arrives and the one before leaves.
    void exchangePieces() {
        const int pieces = blocks_.pieces();
        plan_.apply.emplace_back(Wait{});
        for (int piece = -1; piece <= pieces; ++piece) {
            const bool computes = piece >= 0 && piece < std::ssize(middles_);
            if (computes) {
                plan_.apply.emplace_back(middles_[piece]);
            }
            Exchange exchange;
            if (const int next = piece + 1; next < pieces) {
                in_.toBlocks(exchange, next, {Room::Rows, next * in_.pieceBytes()},
                             {slotOf(Room::EvenIn, next)});
            }
            if (const int done = piece - 1; done >= 0) {
                out_.toSlabs(exchange, done, {Room::Rows, done * out_.pieceBytes()},
                             {slotOf(Room::EvenOut, done)});
            }
            plan_.apply.emplace_back(exchange);
            if (computes) {
                plan_.apply.emplace_back(Wait{});
            }
        }
    }

    // The kernel

    /// For each entry, a job that stores the bins of so many pieces, from the call's second number on.
    std::vector<Compute> addKernelJobs(const Transposition& taps, int pieces, Problem first,
                                       const Expr& bins) {
        const Type type = binTypeOf(fusion::kernelArray);
        const fusion::Memory memory =
            formulas_.memory(plan_, Room::Rows, type, pieces * taps.pieceBytes() / sizeOf(type));
        const Expr bin = formulas_.index(labelOf(dealt_));
        const Expr firstPiece = formulas_.number(1, blocks_.pieces() - 1);
        const Expr piece = quotient(bin, blocks_.width * blocks_.ranks) - firstPiece;
        const Expr offset =
            offsetIn(taps, fusion::kernelArray, bin) - firstPiece * (taps.pieceBytes() / sizeOf(type));
        formulas_.scatter(first, {formulas_.writeOf(memory, offset, bins, piece >= 0 && piece < pieces)});

        std::map<bool, std::size_t> jobs;
        std::vector<Compute> computes;
        for (const Entry& entry : entriesOf(problem_, cellOf(fusion::kernelArray), dealt_)) {
            const bool isOdd = entry.isOdd && problem_.axes[dealt_].kernel.oddSide != 0;
            if (!jobs.contains(isOdd)) {
                first.axes[dealt_].oddEntries.assign(isOdd ? 1 : 0, 0);
                jobs[isOdd] = plan_.add({first});
            }
            computes.push_back({.job = jobs[isOdd],
                                .taps = folding_ ? std::nullopt : std::optional(entry.taps),
                                .numbers = {entry.offset, 0}});
        }
        return computes;
    }

    /// A kernel can be far larger than the input. Rather than take more memory, a rank repeats its first
    /// pass, and keeps other pieces each time.
    void prepareKernel() {
        Script& script = plan_.setKernel;
        const Transposition taps = transpositionOf(fusion::kernelArray);
        const auto first = firstJob(fusion::kernelArray, script);
        const std::int64_t room = plan_.roomBytes[static_cast<std::size_t>(Room::Rows)];
        const auto perRound = static_cast<int>(
            std::clamp<std::int64_t>(first ? room / taps.pieceBytes() : 1, 1, blocks_.pieces()));
        const std::vector<Compute> computes =
            first ? addKernelJobs(taps, perRound, first->first, first->second) : std::vector<Compute>();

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
                plan_.reserve(Room::EvenIn, taps.blockBytes(piece));
                script.emplace_back(Prepare{middles_[piece].spectrum.value_or(0), Room::EvenIn});
            }
        }
    }

    const Share& share_;
    Formulas formulas_;
    int cut_;
    Blueprint plan_;
    std::unique_ptr<Folding> folding_;
    Problem problem_; ///< On the folded axes, if there are any.
    int dealt_;
    std::int64_t length_;
    Blocks blocks_;
    Transposition in_;
    Transposition out_;
    std::vector<Compute> middles_; ///< For each piece in which this rank has bins.
};

} // namespace

std::int64_t lengthAlong(const Problem& problem, int axis) {
    const Axis& own = problem.axes[axis];
    return problem.isTransform() ? own.grid
           : own.period() > 0    ? own.period()
                                 : fft::smoothLength(fusion::shortestPaddedLength(problem, own));
}

Blueprint withTransposes(const Share& share, std::optional<int> dealt) {
    return TransposePlanner(share, dealt).plan();
}

} // namespace gpuconv::distributed
