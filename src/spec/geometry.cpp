#include "spec/geometry.hpp"

#include "support/integers.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Line;

/// Works out the filter, output and input lines and the fixed grid of one convolved axis. The constructor
/// writes them into the axis.
class Geometry {
public:
    Geometry(Axis& axis, const Settings& settings, const Broadcast& broadcast)
        : axis_(axis), settings_(settings), broadcast_(broadcast),
          mode_(checkedEnum(own(settings.mode, "mode").value_or(Mode::Full), Mode::Circular, "mode")),
          order_(checkedEnum(own(settings.lags, "lags").value_or(Lags::Ascending), Lags::NonNegative,
                             "kind of lags")),
          decimation_(checkedStep(settings.decimation, "decimate")) {
        spaceOperands();
        placeFilter();
        placeOutput();
        placeInput();
        fixGrid();
        fillGrid();
    }

    Boundary boundary() const {
        return checkedEnum(own(settings_.boundary, "boundary").value_or(impliedBoundary()), Boundary::Mirror,
                           "boundary");
    }

    /// In valid mode, how many more samples than taps the axis has; otherwise 0. Valid mode needs the same
    /// operand to be the larger on every axis, so the signs of different axes must not be opposite.
    std::int64_t excess() const { return mode_ == Mode::Valid ? samples_ - taps_ : 0; }

private:
    std::int64_t checkedStep(const Settings::PerAxis<std::int64_t>& setting, std::string_view name) const {
        constexpr std::int64_t longest = 1 << 20;
        const std::int64_t step = own(setting, name).value_or(1);
        if (step < 1 || step > longest) {
            fail(step < 1 ? invalid : ErrorCode::LimitExceeded,
                 "{} along axis {} has the step {}; it must be from 1 to {}", name, axis_.label, step,
                 longest);
        }
        return step;
    }

    /// Upsamples the input and dilates the filter, and counts their terms.
    void spaceOperands() {
        const std::int64_t up = checkedStep(settings_.upsampling, "upsample");
        const std::int64_t dilation = checkedStep(settings_.dilation, "dilate");
        samples_ = checked(cappedProduct(axis_.input.count, up), 1, "number of upsampled samples");
        checked(cappedProduct(axis_.filter.count, dilation), 1, "number of dilated taps");
        axis_.input = axis_.input.spacedBy(up);
        axis_.filter.spacing = dilation;
        axis_.filter.oddSide = order_ == Lags::NonNegative ? -1 : 0;
        samples_ = mode_ == Mode::Full || mode_ == Mode::Valid ? axis_.input.terms() : samples_;
        taps_ = axis_.filter.terms();
    }

    /// Whether the transforms may make use of the input's period. With steps they do so only for the sake of
    /// a spectrum, since they would otherwise have to take the zeros too.
    bool mayUsePeriod() const {
        return !axis_.hasSteps() || !settings_.onSpectrum.empty() ||
               own(settings_.transformLength, "transformLength").has_value();
    }

    bool isVariable() const {
        const auto isOwn = [&](int number) { return broadcast_.axisNumbered(number) == axis_.label; };
        return std::ranges::any_of(settings_.variableAxes, isOwn) ||
               (settings_.raggedAxis && isOwn(*settings_.raggedAxis));
    }

    /// The value of a setting along this axis.
    template <class T>
    std::optional<T> own(const Settings::PerAxis<T>& setting, std::string_view name) const {
        return broadcast_.valueOn(axis_.label, setting, name);
    }

    std::int64_t checked(std::int64_t value, std::int64_t least, std::string_view what) const {
        if (value < least || value > maxElements) {
            fail(value > 0 || least < 0 ? ErrorCode::LimitExceeded : invalid,
                 "the {} along axis {} is {}; it must be from {} to {}", what, axis_.label, value, least,
                 maxElements);
        }
        return value;
    }

    /// The origin that the mode implies, which `Mode` calls s: the index of the tap that has lag 0, for taps
    /// in ascending order.
    std::int64_t presetOrigin() const {
        const std::int64_t origin = mode_ == Mode::Same    ? (taps_ - 1) / 2
                                    : mode_ == Mode::Valid ? std::min(samples_, taps_) - 1
                                                           : 0;
        return settings_.correlates && mode_ != Mode::Circular ? taps_ - 1 - origin : origin;
    }

    /// Turns lags into delays, or delays into lags. A delay is an output's index minus that of a sample that
    /// it takes: the lag in a convolution, and minus the lag in a correlation.
    Interval oriented(Interval lags) const { return settings_.correlates ? -lags : lags; }

    /// The indices of the samples that the outputs take, including those beyond the input's ends.
    Interval reach() const { return window_ - oriented(axis_.filter.support); }

    void placeFilter() {
        const std::optional<std::int64_t> origin = own(settings_.origin, "origin");
        if (origin && order_ != Lags::Ascending) {
            fail(invalid, "axis {} has an origin, but its lags are not ascending; they start at lag 0",
                 axis_.label);
        }
        if (order_ == Lags::NonNegative && !axis_.isSymmetric) {
            fail(invalid, "axis {} has only non-negative lags, so every entry needs a parity along it",
                 axis_.label);
        }

        Line& line = axis_.filter;
        line.first = order_ == Lags::Ascending
                         ? -checked(origin.value_or(presetOrigin()), -maxElements, "origin")
                         : -(line.givenTerms() / 2) * line.spacing;
        line.rotation = order_ == Lags::Wrapped ? modulo(-(line.count / 2), line.count) : 0;
        line.flips = settings_.matrix == Matrix::Hermitian;
        line.support = line.flips ? hull(line.stored(), -line.stored()) : line.stored();
    }

    void placeOutput() {
        Settings::Window window{0, mode_ == Mode::Full    ? samples_ + taps_ - 1
                                   : mode_ == Mode::Valid ? std::abs(excess()) + 1
                                                          : samples_};
        if (order_ != Lags::Ascending && (mode_ == Mode::Full || mode_ == Mode::Valid)) {
            window.first = (presetOrigin() + axis_.filter.first) * (settings_.correlates ? -1 : 1);
        }
        if (const std::optional<Settings::Window> given = own(settings_.window, "window")) {
            window = {checked(given->first, -maxElements, "start of the window"),
                      checked(given->count, 1, "length of the window")};
        }
        window_ = {window.first, window.first + window.count - 1};
        axis_.output =
            Line::plain(ceilDivide(window.count, decimation_), 0, window.first).spacedBy(decimation_);
        axis_.isSymmetric = axis_.isSymmetric && !axis_.hasSteps();
    }

    Boundary impliedBoundary() const { return mode_ == Mode::Circular ? Boundary::Wrap : Boundary::Zero; }

    /// The boundary in its simplest form: a constant of 0 is `Zero`, and a mirror of one sample is `Nearest`.
    /// Throws if the mode does not allow the boundary.
    Boundary checkedBoundary() const {
        const Boundary implied = impliedBoundary();
        const Boundary boundary = this->boundary();
        if ((mode_ == Mode::Circular || mode_ == Mode::Valid) && boundary != implied) {
            constexpr std::array names{"zero", "constant", "wrap", "nearest", "reflect", "mirror"};
            fail(invalid, "axis {} has the boundary {}, but {} mode takes only {}", axis_.label,
                 names[static_cast<int>(boundary)], mode_ == Mode::Valid ? "valid" : "circular",
                 names[static_cast<int>(implied)]);
        }
        if (boundary == Boundary::Constant && settings_.constant == 0.0) {
            return Boundary::Zero;
        }
        return boundary == Boundary::Mirror && axis_.input.count == 1 ? Boundary::Nearest : boundary;
    }

    void placeInput() {
        const Boundary boundary = checkedBoundary();
        const bool hasLength = own(settings_.transformLength, "transformLength").has_value();
        Line& line = axis_.input;
        if (isVariable() && boundary != Boundary::Zero && mode_ != Mode::Circular) {
            line.boundary = boundary;
            line.support = reach();
        } else if (mayUsePeriod() &&
                   (mode_ == Mode::Circular || (boundary == Boundary::Wrap && !hasLength))) {
            line.period = line.count * line.spacing;
        } else if (boundary != Boundary::Zero && !line.stored().contains(reach())) {
            line.boundary = boundary;
            line.support = hasLength ? hull(line.stored(), reach()) : reach();
        }
    }

    /// The shortest transform length that does not alias the outputs. No sample on the grid may be congruent,
    /// modulo that length, to another sample that an output takes.
    std::int64_t shortestGrid() const {
        const Interval held = axis_.input.support;
        const Interval taken = axis_.filter.support.isEmpty() ? held : reach();
        return std::max({held.size(), taken.high - held.low + 1, held.high - taken.low + 1});
    }

    /// Sets the axis's fixed grid, if it has a transform length or is circular. Lags that reach no output are
    /// dropped if the length is too short with them, or if the prepared filter is symmetric.
    void fixGrid() {
        const std::optional<std::int64_t> length = own(settings_.transformLength, "transformLength");
        axis_.grid = length                                      ? checked(*length, 1, "transform length")
                     : mode_ == Mode::Circular && mayUsePeriod() ? samples_
                                                                 : 0;
        if (!length) {
            return;
        }
        if (settings_.method.value_or(Method::Fft) != Method::Fft) {
            fail(invalid, "axis {} has a transform length, which only the method Fft takes", axis_.label);
        }
        if (mode_ == Mode::Circular && *length != samples_) {
            fail(invalid,
                 "the transform length along axis {} is {}, but that of a circular axis is its {} samples",
                 axis_.label, *length, samples_);
        }

        if (mode_ != Mode::Circular &&
            (*length < shortestGrid() || (axis_.isSymmetric && !settings_.preparesInput))) {
            const Interval useful = oriented(axis_.output.stored() - axis_.input.support);
            axis_.filter.support =
                intersection(axis_.filter.support, axis_.filter.flips ? hull(useful, -useful) : useful);
        }
        if (mode_ != Mode::Circular && *length < shortestGrid()) {
            fail(invalid,
                 "a transform length of {} along axis {} would alias the window; the shortest that does not "
                 "is {}",
                 *length, axis_.label, shortestGrid());
        }
        (settings_.preparesInput ? axis_.input : axis_.filter).period = *length;
    }

    /// Extends the input by its boundary over all of a fixed grid, because a filter that is given by its
    /// spectrum may reach anywhere on it. Half of the padding goes on each side of the input, or as near to
    /// half as keeps every sample that the taps reach.
    void fillGrid() {
        const bool mayFilterAnywhere = !settings_.preparesInput || !settings_.onSpectrum.empty();
        const Boundary boundary = checkedBoundary();
        if (axis_.grid <= axis_.input.terms() || mode_ == Mode::Circular || boundary == Boundary::Zero ||
            !mayFilterAnywhere) {
            return;
        }
        Line& line = axis_.input;
        const std::int64_t centred = -((axis_.grid - line.terms()) / 2);
        const std::int64_t first = std::clamp(centred, line.support.high - axis_.grid + 1, line.support.low);
        line.boundary = boundary;
        line.support = {first, first + axis_.grid - 1};
    }

    Axis& axis_;
    const Settings& settings_;
    const Broadcast& broadcast_;
    Mode mode_;
    Lags order_;
    std::int64_t decimation_;
    std::int64_t samples_ = 0; ///< With the zeros of upsampling.
    std::int64_t taps_ = 0;    ///< With the zeros of dilation.
    Interval window_;          ///< The outputs before any are dropped.
};

/// Reverses a line, so that the term of index t becomes that of index -t.
Line reversed(Line line) {
    line.first = -line.stored().high;
    line.support = -line.support;
    line.rotation = modulo(-line.rotation, line.count);
    line.stride = line.oddSide == 0 ? -line.stride : line.stride;
    line.oddSide = -line.oddSide;
    return line;
}

} // namespace

void setGeometry(std::vector<Axis>& axes, const Settings& settings, const Broadcast& broadcast) {
    Interval excesses;
    bool usesConstant = false;
    for (Axis& axis : axes | std::views::filter(&Axis::isConvolved)) {
        const Geometry geometry(axis, settings, broadcast);
        excesses = hull(excesses, {geometry.excess(), geometry.excess()});
        usesConstant = usesConstant || geometry.boundary() == Boundary::Constant;
    }
    if (settings.constant != 0.0 && !usesConstant) {
        fail(invalid,
             "a constant of {} is set, but no axis has the constant boundary, so it would have no "
             "effect; set that boundary too",
             settings.constant.imag() == 0
                 ? fmt::format("{}", settings.constant.real())
                 : fmt::format("{}{:+}i", settings.constant.real(), settings.constant.imag()));
    }
    if (excesses.low < 0 && excesses.high > 0) {
        fail(invalid,
             "valid mode needs one operand to be the larger on every convolved axis, but the input has shape "
             "{} and the kernel {}",
             settings.input.shape, settings.filter.shape);
    }
}

void varyGeometry(Axis& axis, VariableAxis& variable, const Settings& settings, const Broadcast& broadcast) {
    const Mode mode = broadcast.valueOn(axis.label, settings.mode, "mode").value_or(Mode::Full);
    const std::int64_t taps = axis.filter.terms();
    if (mode == Mode::Circular) {
        fail(invalid, "axis {} is circular, so it cannot be variable; use Mode::Causal with Boundary::Wrap",
             axis.label);
    }
    if (axis.grid > 0 &&
        broadcast.valueOn(axis.label, settings.boundary, "boundary").value_or(Boundary::Zero) !=
            Boundary::Zero) {
        fail(invalid, "axis {} is variable and has a transform length, so its boundary must be zero",
             axis.label);
    }
    const std::int64_t up = axis.input.spacing;
    if (variable.length.number == fusion::itemLengthNumber && (up > 1 || axis.output.spacing > 1)) {
        fail(invalid, "axis {} is ragged, so it cannot be decimated or upsampled; make it variable",
             axis.label);
    }
    if (mode == Mode::Valid && axis.input.terms() < taps) {
        fail(invalid,
             "axis {} is variable and in valid mode, so it needs at least as many samples as its {} taps, "
             "not {}",
             axis.label, taps, axis.input.terms());
    }
    variable.least = mode == Mode::Valid ? ceilDivide(taps - 1, up) + 1 : 1;
    axis.input.variableCount = variable.length;

    if (variable.free) {
        variable.free->bound = variable.free->highest = axis.output.count;
        axis.output.variableCount = variable.free;
    } else if (!broadcast.valueOn(axis.label, settings.window, "window")) {
        fusion::Extent& outputs =
            axis.output.variableCount.emplace(variable.length.withBound(axis.output.count));
        outputs.factor = up;
        outputs.extra = mode == Mode::Full ? taps - up : mode == Mode::Valid ? 2 - up - taps : 0;
        outputs.divisor = axis.output.spacing;
        if (axis.input.boundary != Boundary::Zero) {
            axis.input.overhang = axis.input.support.high - axis.input.stored().high;
        }
    }
}

void exchangeOperands(fusion::Problem& problem) {
    std::swap(problem.input, problem.filter);
    for (Axis& axis : problem.axes) {
        std::swap(axis.input, axis.filter);
        axis.input = axis.isConvolved() && problem.correlates ? reversed(axis.input) : axis.input;
        axis.isSymmetric = false;
    }
    problem.preparesInput = true;
    problem.input.isConjugated = std::exchange(problem.correlates, false);
}

} // namespace gpuconv
