#include "operations/reduction.hpp"

#include "support/copy_on_write.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <limits>

/// Sums and `argmax`. The hook's function writes each element's term to the workspace, or for some sums only
/// the sum of each run of terms. Levels of pointwise problems then combine those, a few at a time and always
/// in the same order, so that the result is reproducible.
namespace gpuconv {
namespace {

constexpr double lowest = -std::numeric_limits<double>::infinity();

/// The most terms that one thread combines at one level.
constexpr std::int64_t mostTerms = 32;

/// How many terms a thread should add up in a run, for an array with this many elements.
std::int64_t runLengthFor(std::int64_t elements) {
    // Longer runs leave fewer sums to add up, but fewer work-groups too, and a larger rounding error.
    return std::clamp<std::int64_t>(elements >> 22, 8, 64);
}

/// What a reduction combines: one value for a sum, or a peak and its label for `argmax`.
using Term = std::vector<Expr>;

/// The axis along which each item of a ragged batch has its own length, or -1.
int raggedAxisOf(std::span<const fusion::Extent> extents) {
    const auto found = std::ranges::find(extents, fusion::itemLengthNumber, &fusion::Extent::number);
    return found == extents.end() ? -1 : static_cast<int>(found - extents.begin());
}

/// Builds one reduction. Call `writeTerms` or `writeRuns`, and then `reduce`.
class Reduction {
public:
    using Combine = std::function<Term(const Term&, const Term&)>;

    /// `windows` says how many consecutive terms go into one result along each axis. `types` has the type in
    /// the workspace of each value of a `Term`.
    Reduction(Tracer& tracer, Shape windows, std::vector<Type> types)
        : tracer_(tracer), shape_(tracer.shape), extents_(tracer.extents()), windows_(std::move(windows)),
          types_(std::move(types)) {}

    /// Makes the traced function write each element's term to the workspace.
    void writeTerms(const Term& values) {
        std::ranges::move(writesOf(values), std::back_inserter(tracer_.writes));
    }

    /// An alternative to `writeTerms` for a sum: a thread adds up a run of terms, and writes only their sum,
    /// at the run's last element. Returns false, and does nothing, if no axis can have runs or the term is
    /// not a real of the plan's precision.
    bool writeRuns(const Expr& term) {
        const std::optional<int> axis = runAxis();
        if (!axis || stateOf(term).kind() != tracer_.precision()) {
            return false;
        }
        const fusion::Extent terms = extents_[*axis];
        const std::int64_t extent = shape_[*axis];
        const Expr index = tracer_.indexAlong(*axis);
        const std::int64_t length = runLengthFor(ArrayLayout{.shape = shape_}.elements());
        fusion::Steps along(shape_.size());
        along[*axis] = 1;
        tracer_.runs = {along, ceilDivide(extent, length)};
        const std::int64_t distance = shape_[*axis] = windows_[*axis] = tracer_.runs->distance;

        extents_[*axis] = terms.withBound(distance);
        fusion::Write write = writesOf({term}).front();
        Strides others = strides();
        const std::int64_t stride = std::exchange(others[*axis], 0);
        write = tracer_.writeOf(write.memory, tracer_.coordinate(others) + index % distance * stride, term,
                                index > tracer_.countOf(terms) - distance - 1);
        write.isRunning = true;
        tracer_.writes.push_back(write);
        return true;
    }

    /// Adds a problem to the job for each level, until each window has become one term. `finish` turns that
    /// term into the writes of the last problem.
    void reduce(const Term& identity, const Combine& combine,
                const std::function<std::vector<fusion::Write>(const Term&)>& finish) {
        for (bool isLast = false; !isLast;) {
            const Term result = combinedAlong(nextAxis(), identity, combine);
            isLast = std::ranges::max(windows_) == 1;
            const fusion::Function function{.value = {fusion::integerFormula(0)},
                                            .writes = isLast ? finish(result) : writesOf(result)};
            tracer_.job.reductions.push_back(
                fusion::pointwiseProblem(extents_, tracer_.job.problem.type, function));
        }
    }

private:
    /// The axis for runs: the longest batch axis that is summed. All runs of a function lie along one axis,
    /// so an earlier sum may have decided it.
    std::optional<int> runAxis() const {
        std::optional<int> best;
        for (int a = 0; a < std::ssize(shape_) && tracer_.mayHaveRuns && raggedAxisOf(extents_) < 0; ++a) {
            const bool isBatch = tracer_.lengths[a] == 0 && a != tracer_.channelAxis;
            if (isBatch && windows_[a] > (best ? windows_[*best] : 1) &&
                (!tracer_.runs || tracer_.runs->index[a] != 0)) {
                best = a;
            }
        }
        return best;
    }

    /// The strides of the current level's terms in the workspace: dense, but 0 along an extent of 1.
    Strides strides() const {
        Strides steps = denseStrides(shape_);
        std::ranges::transform(steps, shape_, steps.begin(),
                               [](std::int64_t step, std::int64_t extent) { return extent > 1 ? step : 0; });
        return steps;
    }

    /// Adds a temporary for each value of a term, and gives the writes to them. The next level reads those.
    std::vector<fusion::Write> writesOf(const Term& term) {
        std::vector<fusion::Write> writes;
        memories_.clear();
        for (std::size_t i = 0; i < types_.size(); ++i) {
            const std::int64_t bytes = ArrayLayout{.shape = shape_}.elements() * sizeOf(types_[i]);
            memories_.push_back(
                {{fusion::BufferRole::Workspace, tracer_.job.temporaries.add(bytes)}, types_[i], bytes});
            writes.push_back(tracer_.writeOf(memories_.back(), tracer_.coordinate(strides()), term[i]));
        }
        return writes;
    }

    /// The axis to combine along next. It has the longest window, which shrinks the array most. But items can
    /// be combined only once they have equally many terms, so a ragged axis comes first.
    std::size_t nextAxis() const {
        const int ragged = raggedAxisOf(extents_);
        return ragged >= 0 && windows_[ragged] > 1 ? ragged
                                                   : std::ranges::max_element(windows_) - windows_.begin();
    }

    /// Builds one level: cuts each window along `axis` into chunks of at most `mostTerms` terms, gives the
    /// combination of a chunk, and shrinks `shape_` and `windows_` to match. The chunks are interleaved, so
    /// that neighbouring threads read neighbouring elements.
    Term combinedAlong(std::size_t axis, const Term& identity, const Combine& combine) {
        const std::int64_t extent = shape_[axis];
        const std::int64_t window = windows_[axis];
        const std::int64_t chunks = ceilDivide(window, mostTerms);
        Strides others = strides();
        const std::int64_t stride = std::exchange(others[axis], 0);

        shape_[axis] = ceilDivide(extent, window) * chunks;
        windows_[axis] = chunks;

        // A call with fewer terms than there are chunks has only as many chunks.
        const Expr terms = tracer_.countOf(extents_[axis]);
        fusion::Extent& left = extents_[axis];
        left = shape_[axis] == 1  ? fusion::Extent()
               : window >= extent ? left.withBound(chunks)
                                  : left.inBlocksOf(window).times(chunks);
        Strides unit(shape_.size());
        unit[axis] = shape_[axis] > 1 ? 1 : 0;
        const Expr index = tracer_.coordinate(unit);
        const Expr chunk = index % chunks;
        const Expr first = quotient(index, chunks) * window + chunk;

        std::vector<Term> all;
        for (std::int64_t skipped = 0; skipped < window; skipped += chunks) {
            const Expr exists = chunk + skipped < window && first + skipped < terms;
            Term& term = all.emplace_back();
            for (std::size_t i = 0; i < memories_.size(); ++i) {
                const Expr offset = tracer_.coordinate(others) + (first + skipped) * stride;
                term.push_back(select(exists, tracer_.readAt(memories_[i], offset, exists), identity[i]));
            }
        }
        for (std::size_t distance = 1; distance < all.size(); distance *= 2) {
            for (std::size_t i = 0; i + distance < all.size(); i += 2 * distance) {
                all[i] = combine(all[i], all[i + distance]);
            }
        }
        return all.front();
    }

    Tracer& tracer_;
    Shape shape_;                         ///< The shape of the terms at the current level.
    std::vector<fusion::Extent> extents_; ///< The same, as a call may shorten it.
    Shape windows_;                       ///< The terms still to combine into each result, along each axis.
    std::vector<Type> types_;
    std::vector<fusion::Memory> memories_; ///< The temporaries that hold the current level.
};

/// The windows of a reduction into `array`: the whole extent along the axes where the array has an extent of
/// 1 or is broadcast, and 1 along the others. A shard counts as whole here, and a piece does not.
Shape windowsOf(const Tracer& tracer, const Array& array) {
    const Shape& own = stateOf(array).shape;
    Shape windows = tracer.shape;
    for (const auto& [axis, cut] : tracer.cuts) {
        windows[axis] = cut.whole.bound;
    }
    for (std::size_t back = 1; back <= std::min(own.size(), windows.size()); ++back) {
        windows[windows.size() - back] = own[own.size() - back] == 1 ? windows[windows.size() - back] : 1;
    }
    return windows;
}

/// The windows of the whole problem, cut to a piece of it.
Shape windowsInPiece(const Tracer& tracer, Shape windows) {
    std::ranges::transform(windows, tracer.shape, windows.begin(), std::ranges::min);
    return windows;
}

/// Where a reduction's results go. The pieces of a problem all write to the whole array of results.
struct Results {
    Results(Tracer& tracer, const Array& array, const Shape& windows) {
        std::vector<fusion::Extent> extents;
        std::vector<Expr> corners;
        for (int axis = 0; axis < std::ssize(windows); ++axis) {
            const fusion::Extent whole =
                tracer.cuts.contains(axis) ? tracer.cuts.at(axis).whole : tracer.extentAlong(axis);
            const bool isReduced = windows[axis] >= whole.bound && windows[axis] > 1;
            extents.push_back(isReduced ? fusion::Extent() : whole.inBlocksOf(windows[axis]));
            corners.push_back(tracer.cornerAlong(axis));
            followsOthers = isReduced ? followsOthers || corners.back() > 0 : followsOthers;
            if (whole.number == fusion::itemLengthNumber && !isReduced &&
                (windows[axis] > 1 || windows.front() > 1)) {
                fail(invalid,
                     "the array '{}' keeps the ragged axis {}, so it can neither combine items nor have "
                     "windows along it",
                     stateOf(array).name, axis);
            }
            if (windows[axis] > 1 && !isReduced) {
                tracer.signature.uncutAxes.insert(axis);
            }
        }
        const Signature::Array& declared = tracer.declareResults(array, extents);
        memory = tracer.signature.memoryOf(declared);
        offset = tracer.offsetIn(declared.layout,
                                 std::span(corners).first(tracer.cuts.empty() ? 0 : corners.size()));
    }

    fusion::Memory memory;
    Expr offset = 0;
    Expr followsOthers = false; ///< Whether earlier pieces have left their part of each result there.
};

/// Forbids pieces to cut the axes that a reduction combines.
void keepWhole(Tracer& tracer, const Shape& windows) {
    for (int axis = 0; axis < std::ssize(windows); ++axis) {
        if (windows[axis] > 1) {
            tracer.signature.uncutAxes.insert(axis);
        }
    }
}

/// Whether an array of this type can carry a result from one piece to the next without rounding it.
bool holdsExactly(Type type, const Expr& value) {
    return stateOf(value).parts.re->isReal()
               ? !isStorage(type) && fusion::kindOf(type) == stateOf(value).kind()
               : type == Type::Int64;
}

/// The type in which the workspace holds partial results of a floating-point value.
Type partialType(const Expr& real) {
    const Type type = stateOf(real).kind() == fusion::Node::Kind::Double ? Type::Float64 : Type::Float32;
    return stateOf(real).parts.im ? complexOf(type) : type;
}

/// Converts an integer or a literal to the plan's precision. Any other number keeps its own.
Expr inPlanPrecision(const Tracer& tracer, const Expr& value, std::string_view use) {
    const bool hasOwn = stateOf(value).parts.re->isReal() && !stateOf(value).isLiteral;
    return hasOwn ? value : converted(value, tracer.precision(), use);
}

} // namespace

void addSum(Tracer& tracer, const Shape& windows, const Expr& term, const fusion::Memory& totals,
            const Expr& offset, const std::optional<Expr>& factor, const Expr& addsToOld) {
    Reduction reduction(tracer, windows,
                        {stateOf(term).parts.re->isReal() ? partialType(term) : Type::Int64});
    if (!reduction.writeRuns(term)) {
        reduction.writeTerms({term});
    }
    reduction.reduce(
        {0}, [](const Term& a, const Term& b) { return Term{a[0] + b[0]}; },
        [&](const Term& total) {
            const Expr own = factor ? total[0] * *factor : total[0];
            const bool isAlone = stateOf(addsToOld).parts.re->isConstant();
            return std::vector{tracer.writeOf(
                totals, offset, isAlone ? own : own + tracer.readAt(totals, offset, addsToOld))};
        });
}

void scaledSum(const Sample& sample, const Array& totals, const Expr& value,
               const std::optional<Expr>& factor) {
    Tracer& tracer = stateOf(sample);
    const Shape windows = windowsOf(tracer, totals);
    const Results results(tracer, totals, windows);
    const bool counts =
        stateOf(value).kind() == fusion::Node::Kind::Integer && isInteger(results.memory.type);
    const Expr term = counts ? value : inPlanPrecision(tracer, value, "sum");

    if (!holdsExactly(results.memory.type, term)) {
        keepWhole(tracer, windows);
    }
    addSum(tracer, windowsInPiece(tracer, windows), term, results.memory, results.offset, factor,
           results.followsOthers);
}

ArgmaxOptions::State& ArgmaxOptions::edit() {
    return ownedState(state_);
}

ArgmaxOptions& ArgmaxOptions::window(int axis, std::int64_t length) & {
    edit().windows.emplace_back(axis, length);
    return *this;
}

ArgmaxOptions& ArgmaxOptions::label(const Expr& label) & {
    edit().label = label;
    return *this;
}

ArgmaxOptions& ArgmaxOptions::running() & {
    edit().isRunning = true;
    return *this;
}

void Sample::sum(const Array& totals, const Expr& value) const {
    scaledSum(*this, totals, value, std::nullopt);
}

void Sample::argmax(const Array& peaks, const Array& labels, const Expr& value,
                    const ArgmaxOptions& options) const {
    const auto settings = detail::Access::state(options) ? stateOf(options) : StateOf<ArgmaxOptions>();
    Shape windows = windowsOf(state_, peaks);
    for (const auto& [axis, length] : settings.windows) {
        if (length < 1) {
            fail(invalid, "the window of argmax along axis {} is {}; it must be at least 1", axis, length);
        }
        windows[state_.axisNumbered(axis)] =
            std::min(length, state_.wholeExtentAlong(state_.axisNumbered(axis)).bound);
    }
    const Results highest(state_, peaks, windows);
    const Results places(state_, labels, windows);
    const Type labelType = places.memory.type;
    if (!isInteger(labelType) ||
        (settings.label && stateOf(*settings.label).kind() != fusion::Node::Kind::Integer)) {
        fail(invalid, "the labels of argmax must be integers, in an array of an integer type, not of {}",
             nameOf(labelType));
    }

    if (const int ragged = raggedAxisOf(state_.extents());
        ragged >= 0 && windows.front() > 1 && !settings.label) {
        fail(invalid,
             "argmax across the items of a ragged batch needs a label, since axis {} has no one length",
             ragged);
    }

    // The default label is the element's row-major position along the axes that are reduced.
    Expr position = 0;
    std::int64_t positions = 1;
    for (int axis = 0; axis < std::ssize(windows); ++axis) {
        if (windows[axis] > 1 || std::ranges::count(settings.windows, axis, [&](const auto& window) {
                                     return state_.axisNumbered(window.first);
                                 }) > 0) {
            position = position * size(axis) + index(axis);
            positions *= state_.wholeExtentAlong(axis).bound;
        }
    }
    if (!settings.label && positions - 1 > valuesOf(labelType).high) {
        fail(invalid, "argmax has labels up to {}, which {} cannot hold", positions - 1, nameOf(labelType));
    }

    requireNotComplex(value, "argmax");
    const Expr height = inPlanPrecision(state_, value, "argmax");
    const auto higher = [](const Term& a, const Term& b) {
        const Expr wins = b[0] > a[0] || (b[0] == a[0] && b[1] < a[1]);
        return Term{select(wins, b[0], a[0]), select(wins, b[1], a[1])};
    };
    const auto finish = [&](const Term& peak) {
        const Expr held = inPlanPrecision(state_, state_.readAt(highest.memory, highest.offset), "argmax");
        Expr replaces = settings.isRunning ? !(peak[0] <= cast(real(held), partialType(height))) : Expr(true);
        if (!stateOf(highest.followsOthers).parts.re->isConstant()) {
            const Expr label = state_.readAt(places.memory, places.offset);
            replaces =
                !highest.followsOthers || peak[0] > real(held) || (peak[0] == real(held) && peak[1] < label);
        }
        return std::vector{state_.writeOf(highest.memory, highest.offset, peak[0], replaces),
                           state_.writeOf(places.memory, places.offset, peak[1], replaces)};
    };
    if (settings.isRunning || !holdsExactly(highest.memory.type, height)) {
        keepWhole(state_, windows);
    }
    Reduction reduction(state_, windowsInPiece(state_, windows), {partialType(height), labelType});
    reduction.writeTerms({select(height >= lowest, height, lowest), settings.label.value_or(position)});
    reduction.reduce({lowest, valuesOf(labelType).high}, higher, finish);
}

} // namespace gpuconv
