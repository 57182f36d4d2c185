#include "trials/random_problem.hpp"

#include "trials/problem.hpp"

#include <algorithm>

namespace gpuconv::trials {
namespace {

enum class Role { Batch, Channel, Convolved };

/// A grid that holds the input, the taps and the window, and on which nothing aliases.
std::int64_t safeLength(const Problem& problem, const Axis& axis) {
    const Range delays = problem.delays(axis);
    return std::max({problem.shortestGrid(axis, delays), delays.count, axis.window.count});
}

/// The shortest grid that a spec takes. It has no room for the taps that reach no output.
std::int64_t tightLength(const Problem& problem, const Axis& axis) {
    const Range all = problem.delays(axis);
    if (axis.boundary != Boundary::Zero || problem.matrix == Matrix::Hermitian) {
        return problem.shortestGrid(axis, all);
    }
    const std::int64_t first = std::max(all.first, axis.window.first - (axis.span() - 1));
    const std::int64_t last = std::min(all.last(), axis.window.last());
    return first > last ? axis.span() : problem.shortestGrid(axis, {first, last - first + 1});
}

/// About the number of values in the largest array that a plan or the oracle works on.
double volumeOf(const Problem& problem) {
    double volume = 1;
    for (const Axis& axis : problem.axes) {
        const std::int64_t along = axis.convolved ? problem.reach(axis).count : axis.window.count;
        volume *= static_cast<double>(std::max({along, axis.span(), axis.grid}));
    }
    return volume;
}

class ProblemMaker {
public:
    ProblemMaker(Dice& dice, const Population& population, const Needs& needs)
        : dice_(dice), population_(population), needs_(needs) {}

    Trial make() {
        drawRoles();
        drawDefaults();
        for (int a = 0; a < rank(); ++a) {
            switch (roles_[a]) {
                case Role::Batch: addBatchAxis(); break;
                case Role::Channel: addChannelAxis(a); break;
                case Role::Convolved: addConvolvedAxis(a); break;
            }
        }
        useDefaultAxes();

        const Problem unwindowed(trial_);
        for (AxisOptions& along : trial_.along) {
            drawWindow(along, unwindowed);
        }
        if (needs_.fixedGrid || dice_.oneIn(10)) {
            // A constant, which is drawn later, takes room on the grid.
            Trial filled = trial_;
            filled.constant = 1;
            const Problem windowed(filled);
            for (AxisOptions& along : trial_.along) {
                drawTransformLength(along, windowed);
            }
        }
        return trial_;
    }

private:
    int rank() const { return static_cast<int>(roles_.size()); }
    int numberOf(int axis) { return dice_.oneIn(2) ? axis : axis - rank(); }
    Parity parity(bool mayBeOdd) { return mayBeOdd && dice_.oneIn(2) ? Parity::Odd : Parity::Even; }

    void drawRoles() {
        const int axes = dice_.oneIn(10) ? dice_.between(4, 8) : dice_.between(1, 3);
        roles_.resize(std::min(axes, population_.mostAxes));
        for (Role& role : roles_) {
            role = dice_.oneIn(2) ? Role::Convolved : Role::Batch;
        }
        roles_[dice_.between(0, rank() - 1)] = Role::Convolved;

        if (rank() < 7 && dice_.between(1, 5) <= 2) {
            drawMatrix();
            roles_.insert(roles_.begin() + dice_.between(0, rank()), Role::Channel);
        }

        defaultAxes_ = dice_.oneIn(5);
        if (defaultAxes_) {
            std::ranges::stable_partition(roles_, [](Role role) { return role == Role::Batch; });
        }

        const double elements = static_cast<double>(population_.mostElements) / std::max(rows_, columns_);
        longest_ =
            std::max(2, static_cast<int>(std::pow(elements, 1.0 / (rank() - (trial_.matrix ? 1 : 0)))));
    }

    void drawMatrix() {
        trial_.matrix =
            dice_.pick<Matrix>({Matrix::Full, Matrix::Full, Matrix::Symmetric, Matrix::Hermitian});
        const bool large = dice_.oneIn(6);
        columns_ = large ? dice_.between(5, 13) : dice_.between(1, 4);
        rows_ = large ? dice_.between(5, 9) : dice_.between(1, 4);
        if (trial_.matrix != Matrix::Full || needs_.sameShape) {
            columns_ = rows_;
        }

        const bool sparse = dice_.oneIn(3);
        for (int row = 0; row < rows_; ++row) {
            for (int column = trial_.matrix == Matrix::Full ? 0 : row; column < columns_; ++column) {
                const bool transposes = trial_.matrix != Matrix::Full && dice_.oneIn(2);
                (sparse && dice_.oneIn(3) ? trial_.absent : present_)
                    .push_back(transposes ? Entry{column, row} : Entry{row, column});
            }
        }
        if (present_.empty()) {
            std::swap(present_, trial_.absent);
        }
    }

    void drawDefaults() {
        trial_.mode = dice_.pick(allModes);
        trial_.correlate = dice_.oneIn(3);
        if (dice_.oneIn(3)) {
            trial_.boundary = allBoundaries[dice_.between(1, 5)];
        }
        if (dice_.oneIn(6)) {
            trial_.lags = dice_.pick<Lags>({Lags::Wrapped, Lags::NonNegative});
        }
        kernelLarger_ = dice_.oneIn(4);
        parityIn4_ = dice_.pick<int>({0, 0, 0, 0, 0, 2, 4});
    }

    void addBatchAxis() {
        const int n = dice_.between(1, longest_);
        trial_.input.push_back(!needs_.sameShape && dice_.oneIn(3) ? 1 : n);
        trial_.kernel.push_back(defaultAxes_ || dice_.oneIn(3) ? 1 : n);
    }

    void addChannelAxis(int axis) {
        trial_.channelAxis = numberOf(axis);
        trial_.input.push_back(columns_);
        if (trial_.matrix == Matrix::Full) {
            trial_.kernel.insert(trial_.kernel.end(), {rows_, columns_});
        } else {
            trial_.kernel.push_back(rows_ * (rows_ + 1) / 2);
        }
    }

    AxisOptions overrides(int axis) {
        AxisOptions along{numberOf(axis)};
        if (dice_.oneIn(4)) {
            along.mode = dice_.pick(allModes);
        }
        if (dice_.oneIn(6)) {
            along.lags = dice_.pick<Lags>({Lags::Ascending, Lags::Wrapped, Lags::NonNegative});
        }

        const Mode mode = along.mode.value_or(trial_.mode);
        if (mode != Mode::Valid && mode != Mode::Circular && dice_.oneIn(2)) {
            along.boundary = dice_.pick(allBoundaries);
        }
        if (trial_.boundary && (mode == Mode::Valid || mode == Mode::Circular)) {
            along.boundary = mode == Mode::Valid ? Boundary::Zero : Boundary::Wrap;
        }
        return along;
    }

    void drawSteps(AxisOptions& along) {
        for (std::optional<std::int64_t>* step : {&along.decimate, &along.upsample, &along.dilate}) {
            if (needs_.steps && dice_.oneIn(3)) {
                *step = dice_.pick<int>({1, 2, 2, 2, 2, 3, 3, 3, 4, 6, 7});
            }
        }
    }

    void addConvolvedAxis(int axis) {
        AxisOptions along = overrides(axis);
        drawSteps(along);
        const int dilation = static_cast<int>(along.dilate.value_or(1));
        const int up = static_cast<int>(along.upsample.value_or(1));
        const Mode mode = along.mode.value_or(trial_.mode);
        const Lags lags = along.lags.value_or(trial_.lags.value_or(Lags::Ascending));
        const bool hasParity = lags == Lags::NonNegative || dice_.between(1, 4) <= parityIn4_;
        const bool promises = hasParity || trial_.matrix == Matrix::Hermitian;

        int n = dice_.between(1, longest_);
        int k = dice_.oneIn(3) ? n : dice_.between(1, dice_.oneIn(2) ? longest_ : std::min(longest_, 5));
        if (dice_.oneIn(5)) {
            n = dice_.oneIn(3) ? 1
                               : dice_.between(1, std::min(n, 4)); // The boundary then repeats many times.
        }

        // A promise leaves only the taps that have a mirror image, so most origins are central.
        const bool central = promises && lags == Lags::Ascending && !dice_.oneIn(4);
        if (central && mode == Mode::Circular && dice_.oneIn(2)) {
            k = n;
        } else if (central) {
            k |= 1;
            along.origin = mode == Mode::Same ? std::nullopt : std::optional(k / 2 * dilation);
        } else if (lags == Lags::Ascending && dice_.oneIn(4)) {
            const int beyond = hasParity ? 0 : 1 + n / 2;
            along.origin = dice_.between(-beyond, (k - 1) * dilation + beyond);
        }

        const int taps = lags == Lags::NonNegative ? 2 * k - 1 : k;
        if (const int reach = (taps - 1) * dilation; mode == Mode::Valid) {
            n = kernelLarger_ ? std::min(n, reach / up + 1) : std::max(n, (reach + up - 1) / up + 1);
        }
        if (hasParity) {
            drawParity(along, lags == Lags::NonNegative, taps >= 3 && (central || lags != Lags::Ascending));
        }

        trial_.axes.push_back(numberOf(axis));
        trial_.input.push_back(n);
        trial_.kernel.push_back(k);
        trial_.along.push_back(along);
    }

    void drawParity(AxisOptions& along, bool ofEveryEntry, bool mayBeOdd) {
        if (!trial_.matrix || dice_.oneIn(3)) {
            along.parity = parity(mayBeOdd);
            return;
        }
        const bool ofSome = !ofEveryEntry && dice_.oneIn(4);
        for (const Entry& entry : present_) {
            if (!ofSome || dice_.oneIn(2)) {
                trial_.parities.push_back({entry, along.axis, parity(mayBeOdd)});
            }
        }
    }

    /// Drops leading axes of extent 1 from one operand, and what the defaults would say.
    void useDefaultAxes() {
        const auto firstOf = [&](Role role) { return std::ranges::find(roles_, role) - roles_.begin(); };
        const std::int64_t channel = firstOf(Role::Channel);
        const std::int64_t convolved = firstOf(Role::Convolved);

        Shape& shorter = defaultAxes_ || needs_.sameShape || dice_.oneIn(2) ? trial_.kernel : trial_.input;
        const std::int64_t most = std::min<std::int64_t>(channel, defaultAxes_ ? convolved : rank() - 1);
        for (std::int64_t dropped = 0; dropped < most && shorter.front() == 1; ++dropped) {
            shorter.erase(shorter.begin());
        }

        if (defaultAxes_) {
            trial_.axes.clear();
        }
        if (channel == convolved - 1 && !dice_.oneIn(3)) {
            trial_.channelAxis.reset();
        }
    }

    void drawWindow(AxisOptions& along, const Problem& problem) {
        const Axis& axis = problem.axisNumbered(along.axis);
        if (!dice_.oneIn(5) && (!needs_.sameShape || axis.outputs() == axis.samples)) {
            return;
        }
        const Range full{problem.delays(axis).first, axis.span() + problem.delays(axis).count - 1};
        const std::int64_t beyond = dice_.oneIn(2) ? 0 : 2 + axis.samples;
        const std::int64_t count =
            needs_.sameShape ? axis.samples * axis.down : dice_.between(1, full.count + beyond);

        // Few windows lie wholly among the zeros.
        const bool strays = dice_.oneIn(axis.boundary == Boundary::Zero ? 20 : 2);
        const std::int64_t slack = strays ? 3 * beyond + count : std::min(beyond, count - 1);
        const std::int64_t highest =
            std::max(full.first, full.last() - count + 1) + std::min(slack, 3 * beyond);
        along.window = {dice_.between(full.first - slack, strays ? highest : std::min(highest, full.last())),
                        count};
    }

    void drawTransformLength(AxisOptions& along, const Problem& problem) {
        const Axis& axis = problem.axisNumbered(along.axis);
        if (axis.mode == Mode::Circular) {
            if (axis.lags.count < axis.samples || dice_.oneIn(2)) {
                along.transformLength = axis.samples * axis.up;
            }
        } else if (needs_.fixedGrid || !dice_.oneIn(3)) {
            const std::int64_t least = safeLength(problem, axis);
            const std::int64_t roomy = dice_.between(least, least + least / 2);
            along.transformLength =
                dice_.pick<std::int64_t>({least, roomy, (least + 36) / 37 * 37, tightLength(problem, axis)});
        }
    }

    Dice& dice_;
    const Population& population_;
    const Needs& needs_;

    Trial trial_;
    std::vector<Role> roles_;
    bool defaultAxes_ = false;
    int longest_ = 0;
    bool kernelLarger_ = false;
    int parityIn4_ = 0; ///< Of four convolved axes, how many have a parity.

    int rows_ = 1;
    int columns_ = 1;
    std::vector<Entry> present_;
};

} // namespace

Trial randomProblem(Dice& dice, const Population& population, const Needs& needs) {
    for (;;) {
        Trial trial = ProblemMaker(dice, population, needs).make();
        if (volumeOf(Problem(trial)) <= static_cast<double>(6 * population.mostElements + 4000)) {
            return trial;
        }
    }
}

} // namespace gpuconv::trials
