#include "distributed/halos.hpp"

#include "distributed/local_problems.hpp"
#include "distributed/stretches.hpp"
#include "operations/tracer.hpp"

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Line;
using fusion::Node;
using fusion::Problem;

/// A piecewise map, as expressions, from an index along the cut to a row of some array. `row` is valid where
/// `covers` is true.
struct RowMap {
    /// Extends the map by a stretch: where `index` is one of its terms, the row is that term's element.
    void add(const Expr& index, const Stretch& stretch) {
        const Expr isInside = index >= stretch.terms.low && index <= stretch.terms.high;
        row = select(isInside, (index - stretch.terms.low) * stretch.step + stretch.element, row);
        covers = covers || isInside;
        isEmpty = false;
    }

    Expr row = 0;
    Expr covers = false;
    bool isEmpty = true;
};

/// Sorts intervals, and joins those that overlap or touch.
std::vector<Interval> merged(std::vector<Interval> intervals) {
    std::ranges::sort(intervals, {}, &Interval::low);
    std::vector<Interval> apart;
    for (const Interval interval : intervals) {
        if (!apart.empty() && interval.low <= apart.back().high + 1) {
            apart.back() = hull(apart.back(), interval);
        } else {
            apart.push_back(interval);
        }
    }
    return apart;
}

/// Builds a rank's program for `withHalos`. What a rank sends is packed in `Room::Rows`. What it receives,
/// the halo or the whole filter, arrives in `Room::Columns`.
class HaloPlanner {
public:
    explicit HaloPlanner(const Decomposition& decomposition)
        : decomposition_(decomposition), problem_(decomposition.problem()),
          axis_(problem_.axes[decomposition.cut]), formulas_(decomposition),
          row_(problem_, fusion::inputArray, {decomposition.cut}),
          rowOfTaps_(problem_, fusion::filterArray, {decomposition.cut}),
          sampleType_(loadsComplex(problem_) ? problem_.type : realOf(problem_.type)),
          tapType_(problem_.filter.holdsComplex() ? problem_.type : realOf(problem_.type)) {}

    RankProgram program() && {
        program_.scheme = "halos";
        Exchange halos;
        packHalos(halos);
        const bool convolves = !decomposition_.output[decomposition_.rank].isEmpty();
        const std::size_t job =
            convolves ? program_.add(lastJob(decomposition_, localConvolution(halos))) : 0;
        program_.apply.insert(program_.apply.end(), {Wait{}, halos});
        gatherFilter();
        if (convolves) {
            const std::size_t spectrum = program_.addSpectrum(job);
            program_.apply.emplace_back(Compute{.job = job, .spectrum = spectrum});
            program_.setKernel.emplace_back(Prepare{spectrum, Room::Columns});
        }
        return std::move(program_);
    }

private:
    /// These give the terms along the cut that a rank computes, and the input's terms that it needs for them.
    Interval outputsOf(int rank) const { return decomposition_.output[rank] + axis_.output.first; }
    Interval takenBy(int rank) const { return outputsOf(rank) - problem_.delays(axis_); }

    std::vector<Stretch> stretchesFor(int rank) const {
        return decomposition_.output[rank].isEmpty() ? std::vector<Stretch>()
                                                     : stretchesOf(axis_.input, takenBy(rank));
    }

    std::int64_t rowBytes() const { return row_.size * sizeOf(sampleType_); }

    /// Reads a sample from the row of this rank's slab that `own` gives, and applies `onLoad`. It reads
    /// nothing where the map gives no row.
    Expr loaded(const RowMap& own) const {
        const fusion::Function load =
            problem_.input.function
                ? *problem_.input.function
                : fusion::Function{stateOf(formulas_.value(isComplex(sampleType_))).parts};
        const fusion::Function fromMemory = load.rewritten([&](const Node& leaf) -> fusion::Formula {
            if (!leaf.isOfChannel()) {
                return nullptr;
            }
            const fusion::ComplexFormula parts =
                readOwn(problem_, fusion::inputArray, decomposition_.spec.applied);
            return leaf.component == 0 ? parts.re : parts.im;
        });
        const auto guarded = [&](Node node) -> fusion::Formula {
            if (node.op != Node::Op::Read) {
                return nullptr;
            }
            node.operands.back() = stateOf(own.covers && formulas_.of({node.operands.back()})).parts.re;
            return fusion::make(std::move(node));
        };
        return formulas_.of(formulas_.at(fromMemory, axis_.label, own.row).rewritten(guarded).value);
    }

    /// Adds the job that packs the rows that other ranks need, after `onLoad`, and the messages that send
    /// them. A row is packed once, however many ranks take it.
    void packHalos(Exchange& halos) {
        const Interval slab = decomposition_.input[decomposition_.rank];
        std::vector<int> peers;
        std::vector<Interval> wanted;
        for (int peer = 0; peer < decomposition_.ranks(); ++peer) {
            for (const Stretch& stretch :
                 peer == decomposition_.rank ? std::vector<Stretch>() : stretchesFor(peer)) {
                if (const Interval rows = intersection(stretch.elements(), slab); !rows.isEmpty()) {
                    peers.push_back(peer);
                    wanted.push_back(rows);
                }
            }
        }
        if (wanted.empty()) {
            return;
        }

        halos.sends.resize(wanted.size());
        const Expr index = formulas_.index(axis_.label);
        RowMap own;
        std::int64_t packed = 0;
        for (const Interval rows : merged(wanted)) {
            own.add(index, {{packed, packed + rows.size() - 1}, rows.low - slab.low});
            for (std::size_t m = 0; m < wanted.size(); ++m) {
                if (rows.contains(wanted[m])) {
                    halos.sends[m] = {peers[m], Room::Rows, (packed + wanted[m].low - rows.low) * rowBytes(),
                                      wanted[m].size() * rowBytes()};
                }
            }
            packed += rows.size();
        }

        Problem pack = visitOf(problem_, fusion::inputArray, decomposition_.cut, packed);
        Formulas::generate(pack, loaded(own));
        pack.output = {sampleType_};
        layOut(pack, fusion::outputArray, row_, {{decomposition_.cut, 1}});
        program_.reserve(Room::Rows, packed * rowBytes());
        program_.apply.emplace_back(Compute{.job = program_.add({pack}), .output = Room::Rows});
    }

    /// Adds the messages that bring these rows from other ranks, and gives the row of the halo at which they
    /// start.
    std::int64_t receive(Interval rows, Exchange& halos) {
        for (int peer = 0; peer < decomposition_.ranks(); ++peer) {
            if (const Interval part = intersection(rows, decomposition_.input[peer]); !part.isEmpty()) {
                halos.receives.push_back({peer, Room::Columns, (haloRows_ + part.low - rows.low) * rowBytes(),
                                          part.size() * rowBytes()});
            }
        }
        return std::exchange(haloRows_, haloRows_ + rows.size());
    }

    /// The input's value at a term along the cut: from this rank's slab, from the halo, or the boundary's
    /// constant. It adds the messages that fill the halo to `halos`.
    Expr sampleAt(const Expr& term, Exchange& halos) {
        const Interval slab = decomposition_.input[decomposition_.rank];
        RowMap own;
        RowMap halo;
        RowMap constant;
        for (const Stretch& stretch : stretchesFor(decomposition_.rank)) {
            if (stretch.isConstant) {
                constant.add(term, stretch);
            } else if (Stretch part = stretch.from(slab); !part.terms.isEmpty()) {
                part.element -= slab.low;
                own.add(term, part);
            }
            for (const Interval others :
                 {Interval{0, slab.low - 1}, Interval{slab.high + 1, axis_.input.count - 1}}) {
                if (Stretch part = stretch.from(others); !part.terms.isEmpty()) {
                    part.element += receive(part.elements(), halos) - part.elements().low;
                    halo.add(term, part);
                }
            }
        }

        Expr sample = own.isEmpty ? formulas_.zero() : loaded(own);
        if (!halo.isEmpty) {
            const fusion::Memory memory =
                formulas_.memory(program_, Room::Columns, sampleType_, haloRows_ * row_.size);
            const Expr offset = halo.row * row_.size + formulas_.offsetIn(row_, problem_, fusion::inputArray);
            sample = select(halo.covers, formulas_.readAt(memory, offset, halo.covers), sample);
        }
        const std::complex<double> fill = problem_.input.constant;
        return constant.isEmpty
                   ? sample
                   : select(constant.covers, isComplex(sampleType_) ? Expr(fill) : Expr(fill.real()), sample);
    }

    /// The convolution that gives this rank's slab of the output. The function at its load is `sampleAt`.
    Problem localConvolution(Exchange& halos) {
        // If the filter reaches none of the input, one term just beyond its reach stands in for the input.
        const Interval taken = takenBy(decomposition_.rank);
        const Interval there = intersection(taken, axis_.input.nonZeroTerms());
        const Interval terms = there.isEmpty() ? Interval{} + (taken.high + 1) : there;

        Problem local = problem_;
        Formulas::generate(local, sampleAt(formulas_.index(axis_.label) + terms.low, halos));
        local.filter = {.type = tapType_, .isMatrix = problem_.filter.isMatrix};
        layOut(local, fusion::filterArray, rowOfTaps_, {{decomposition_.cut, 1}});

        Axis& axis = local.axes[decomposition_.cut];
        axis.input =
            Line::plain(terms.size(), axis_.input.stride != 0 ? axis_.input.stride : row_.size, terms.low);
        axis.output = Line::plain(outputsOf(decomposition_.rank).size(), axis_.output.stride,
                                  outputsOf(decomposition_.rank).low);
        axis.grid = 0;
        return local;
    }

    /// Adds to `setKernel` what packs this rank's slab of the filter, and brings the whole filter to each
    /// rank that has outputs.
    void gatherFilter() {
        const Interval own = decomposition_.filter[decomposition_.rank];
        const std::int64_t bytes = rowOfTaps_.size * sizeOf(tapType_);
        if (!own.isEmpty()) {
            Problem pack = visitOf(problem_, fusion::filterArray, decomposition_.cut, own.size());
            const Expr offset = formulas_.index(axis_.label) * rowOfTaps_.size +
                                formulas_.offsetIn(rowOfTaps_, problem_, fusion::filterArray);
            formulas_.scatter(pack, {formulas_.writeOf(formulas_.memory(program_, Room::Rows, tapType_,
                                                                        own.size() * rowOfTaps_.size),
                                                       offset, formulas_.value(isComplex(tapType_)))});
            const std::size_t job = program_.add({pack});
            for (const Entry& entry : entriesOf(problem_, rowOfTaps_, decomposition_.cut)) {
                program_.setKernel.emplace_back(
                    Compute{.job = job, .taps = entry.taps, .numbers = {entry.offset}});
            }
        }

        Exchange taps;
        for (int peer = 0; peer < decomposition_.ranks(); ++peer) {
            if (!own.isEmpty() && !decomposition_.output[peer].isEmpty()) {
                taps.sends.push_back({peer, Room::Rows, 0, own.size() * bytes});
            }
            if (const Interval theirs = decomposition_.filter[peer];
                !theirs.isEmpty() && !decomposition_.output[decomposition_.rank].isEmpty()) {
                taps.receives.push_back({peer, Room::Columns, theirs.low * bytes, theirs.size() * bytes});
                program_.reserve(Room::Columns, (theirs.high + 1) * bytes);
            }
        }
        program_.setKernel.insert(program_.setKernel.end(), {Wait{}, taps});
    }

    const Decomposition& decomposition_;
    const Problem& problem_;
    const Axis& axis_;
    Formulas formulas_;
    Cell row_;       ///< One row of the input.
    Cell rowOfTaps_; ///< One row of the filter.
    Type sampleType_;
    Type tapType_;
    RankProgram program_;
    std::int64_t haloRows_ = 0; ///< The rows that `receive` has added to the halo so far.
};

} // namespace

RankProgram withHalos(const Decomposition& decomposition) {
    return HaloPlanner(decomposition).program();
}

} // namespace gpuconv::distributed
