#include "execution/length_classes.hpp"

#include "fft/factoring.hpp"
#include "spec/variable_axes.hpp"

#include <bit>
#include <cmath>

namespace gpuconv {

namespace {

using fusion::Axis;

/// An axis this short is more likely one of colours or components than of samples, so it stays exact.
constexpr std::int64_t mostExactLength = 8;

/// Filters of more taps than this along an axis are often recordings themselves, so they have classes too.
constexpr std::int64_t mostExactTaps = 128;

/// Up to this many taps along each axis, a plan does not depend on the lengths, so even short inputs take a
/// wide class.
constexpr std::int64_t mostSmallTaps = 33;

/// Up to this many items that lie inside the samples shape the tiles of transforms, so they stay exact.
constexpr std::int64_t mostInterleavedItems = 64;

/// A problem of fewer elements takes microseconds, so its classes may waste more.
constexpr std::int64_t leastLargeElements = 1 << 20;

/// From this many elements, only a direct sum takes a wide class. The bounds of one pass 4 GiB, and 64-bit
/// offsets slow transforms by a tenth.
constexpr std::int64_t leastHugeElements = 1 << 26;

/// The tiles of a direct sum are up to about this long.
constexpr std::int64_t leastForWideTiles = 4096;

/// The largest radix on any GPU. A length with a larger prime factor needs a chirp anyway.
constexpr int largestRadix = 31;

/// Shorter lengths than this are few, and are not worth a chirp that each call prepares.
constexpr std::int64_t leastSharedChirp = 64;

/// How the wide classes of convolved axes are laid out: the first starts at `start`, and each is `ratio`
/// times as long as the one before.
struct Ladder {
    std::int64_t start;
    std::int64_t ratio;
};

Ladder ladderFor(std::ptrdiff_t convolvedAxes) {
    return convolvedAxes == 1 ? Ladder{32768, 64} : convolvedAxes == 2 ? Ladder{512, 8} : Ladder{128, 4};
}

std::int64_t rungFor(std::int64_t length, Ladder ladder) {
    std::int64_t bound = ladder.start * ladder.ratio;
    while (bound < length) {
        bound *= ladder.ratio;
    }
    return bound;
}

/// Strides for the bounds of a class, under which a call can give `strides`. They keep the order of the axes.
Strides stridesOfClass(const Shape& shape, const Strides& strides, const Shape& bounds,
                       const std::vector<bool>& isVariable) {
    Strides planned = strides;
    std::int64_t reach = 1;
    bool isOutside = false;
    for (const std::size_t a : memoryOrderOf(strides)) {
        if ((isOutside && strides[a] != 0) || (shape[a] == 1 && bounds[a] > 1)) {
            const auto wide = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::abs(strides[a])));
            planned[a] = std::max(reach, wide) * (strides[a] < 0 ? -1 : 1);
        }
        reach += (bounds[a] - 1) * std::abs(planned[a]);
        isOutside = isOutside || isVariable[a];
    }
    return planned;
}

/// Turns the settings of one problem into those of its class, an axis at a time.
class Classifier {
public:
    Classifier(LengthClass& result, const CheckedSpec& exact, const DeviceLimits& limits, Sharing sharing)
        : result_(result), settings_(result.recipe.edit()), exact_(exact), sharing_(sharing),
          hasInt64_(limits.int64),
          problem_(exact.withAllLags.axes.empty() ? exact.job.problem : exact.withAllLags),
          input_(settings_.preparesInput ? exact.prepared : exact.applied),
          filter_(settings_.preparesInput ? exact.applied : exact.prepared), broadcast_(settings_),
          perOctave_(std::max(input_.elements(), exact.output.elements()) >= leastLargeElements ? 4 : 1) {}

    void run() {
        for (Settings::Array* array : {&settings_.input, &settings_.filter, &settings_.output}) {
            array->expectedShape.reset();
        }
        shareScale();
        const bool keepsShape = !settings_.variableAxes.empty() || settings_.raggedAxis ||
                                sharing_ == Sharing::Exact ||
                                (settings_.preparesInput && (settings_.correlates || settings_.matrix)) ||
                                (settings_.inPlace && problem_.isTransform());
        if (keepsShape) {
            return;
        }
        for (const Axis& axis : problem_.axes) {
            if (!axis.isConvolved()) {
                varyBatch(axis);
            } else if (problem_.isTransform()) {
                varyTransformed(axis);
            } else {
                varyConvolved(axis);
            }
        }
        if (!result_.lengths.empty()) {
            settings_.isForOneCall = true;
            shareStrides();
        }
    }

private:
    const fusion::Line& samplesOf(const Axis& axis) const {
        return problem_.kind == fusion::Problem::Kind::Inverse ? axis.output
               : settings_.preparesInput                       ? axis.filter
                                                               : axis.input;
    }

    const fusion::Line& tapsOf(const Axis& axis) const {
        return settings_.preparesInput ? axis.input : axis.filter;
    }

    /// An extent in one of the settings' shapes, which align from the right.
    std::int64_t& extentIn(Shape& shape, const Axis& axis) const {
        return shape.end()[axis.label - broadcast_.rank()];
    }

    void vary(const Axis& axis, std::int64_t bound) {
        extentIn(problem_.isTransform() ? settings_.filter.shape : settings_.input.shape, axis) = bound;
        settings_.variableAxes.push_back(axis.label);
        result_.lengths.push_back({axis.label, samplesOf(axis).count});
    }

    /// A convolution's scale otherwise goes into its stored spectrum, where an extreme one keeps the products
    /// in range.
    void shareScale() {
        const bool isTransform = problem_.isTransform();
        const bool mayVary =
            settings_.variableAxes.empty() && !settings_.raggedAxis && (isTransform || settings_.scale);
        if (mayVary && problem_.scale != 0 &&
            std::abs(std::log2(std::abs(problem_.scale))) <= (isTransform ? 60 : 24)) {
            result_.scale = problem_.scale;
            settings_.scale = 1;
            settings_.callScales = true;
        }
    }

    /// A batch axis stays exact if the prepared operand has it, since that is always transformed whole.
    void varyBatch(const Axis& axis) {
        const auto isInside = [&](const Axis& other) {
            return other.isConvolved() &&
                   std::abs(samplesOf(other).stride) > std::abs(samplesOf(axis).stride);
        };
        const std::int64_t items = samplesOf(axis).count;
        const bool isSmall = !problem_.isTransform() && hasSmallKernel();
        const bool isInterleaved = std::ranges::any_of(problem_.axes, isInside);
        if (axis.channel != fusion::Channel::None || axis.kind == Axis::Kind::Summed ||
            tapsOf(axis).count > 1 || settings_.preparesInput ||
            items <= (axis.label == 0 ? 1 : mostExactLength) ||
            (isInterleaved && (problem_.isTransform() || (!isSmall && items <= mostInterleavedItems))) ||
            (axis.label > 0 && isRoundAndHuge(items))) {
            return;
        }
        // Where the filters differ along a batch, a launch has work-groups for all items of the class.
        const auto countsFilters = [&](const Axis& other) {
            return !other.isConvolved() && tapsOf(other).count > 1;
        };
        const bool wouldIdle = isHuge() && std::ranges::any_of(problem_.axes, countsFilters);
        if (sharing_ == Sharing::Wide && !wouldIdle && (isSmall || (axis.label == 0 && !isInterleaved))) {
            result_.longestTransforms[axis.label] = 1;
            vary(axis, rungFor(items, {isSmall && items > mostExactLength ? 64 : 1, 8}));
        } else {
            vary(axis, classOf(items, perOctave_));
        }
    }

    void varyTransformed(const Axis& axis) {
        const std::int64_t samples = samplesOf(axis).count;
        if (!exact_.job.parts.empty() || !result_.recipe.transform()->spectrumLength.single.empty()) {
            return;
        }
        if (axis.grid >= leastSharedChirp && !fft::isSmooth(axis.grid, largestRadix) && hasInt64_ &&
            settings_.callScales) {
            const std::int64_t bound = classOf(axis.grid, std::max(perOctave_, 2));
            vary(axis, bound);
            forget(settings_.transformLength, axis).emplace_back(axis.label, bound);
            settings_.freeAxes.push_back(axis.label);
            result_.lengths.back().free = axis.grid;
        } else if (samples < axis.grid && samples > mostExactLength) {
            vary(axis, std::min(classOf(samples, 1), axis.grid));
        }
    }

    void varyConvolved(const Axis& axis) {
        const auto own = [&](const auto& setting) { return broadcast_.valueOn(axis.label, setting, {}); };
        const std::int64_t n = samplesOf(axis).count;
        const std::int64_t k = tapsOf(axis).count;
        const Mode mode = own(settings_.mode).value_or(Mode::Full);
        const Boundary boundary = own(settings_.boundary).value_or(Boundary::Zero);
        const bool isPadded = boundary == Boundary::Zero &&
                              own(settings_.lags).value_or(Lags::Ascending) == Lags::Ascending &&
                              !axis.isSymmetric && axis.oddEntries.empty() && !settings_.matrix &&
                              !settings_.inPlace && !axis.hasSteps() && !settings_.isSeparable;

        // A long filter on a periodic input is fastest at exactly that period.
        if (mode == Mode::Circular || axis.grid > 0 || n <= mostExactLength ||
            (boundary == Boundary::Wrap && 4 * k > n)) {
            return;
        }
        if (isRoundAndHuge(n) && (k <= mostExactTaps || k == n)) {
            return;
        }
        const bool isShortForValid = mode == Mode::Valid && samplesOf(axis).terms() < tapsOf(axis).terms();
        if (isPadded && (own(settings_.window) || k > mostExactTaps || isShortForValid)) {
            varyFreely(axis);
        } else if (!isShortForValid && !(own(settings_.window) && settings_.inPlace)) {
            vary(axis, boundFor(axis, n, tapsOf(axis).terms()));
        }
    }

    /// With a zero boundary, any mode is a window on the full convolution, and zero taps may be added at both
    /// ends.
    void varyFreely(const Axis& axis) {
        const std::int64_t k = tapsOf(axis).count;
        const std::int64_t m = axis.output.count;
        std::int64_t origin = originOf(tapsOf(axis), axis.output, settings_.correlates);
        std::int64_t taps = k;
        std::int64_t skipped = 0;
        const bool hasTapClasses = k > mostExactTaps && origin >= 0 && origin < k;
        if (hasTapClasses) {
            const auto roundedUp = [](std::int64_t count) { return count == 0 ? 0 : classOf(count, 4); };
            const std::int64_t longer = roundedUp(std::max(origin, k - 1 - origin));
            const bool isCentred = std::abs(2 * origin - (k - 1)) <= 1;
            skipped = (isCentred ? longer : roundedUp(origin)) - origin;
            taps = skipped + origin + 1 + (isCentred ? longer : roundedUp(k - 1 - origin));
            origin += skipped;
            extentIn(settings_.filter.shape, axis) = taps;
            settings_.variableTapsAxes.push_back(axis.label);
        }

        const std::int64_t n = samplesOf(axis).count;
        const std::int64_t bound = boundFor(axis, n, taps);
        const std::int64_t outputs = 2 * m < n || m > bound + taps - 1 ? classOf(m, perOctave_)
                                     : m <= n                          ? bound
                                                                       : bound + taps - 1;
        vary(axis, bound);
        forget(settings_.mode, axis).emplace_back(axis.label, Mode::Full);
        forget(settings_.origin, axis).emplace_back(axis.label, origin);
        forget(settings_.window, axis).emplace_back(axis.label, Settings::Window{0, outputs});
        settings_.freeAxes.push_back(axis.label);
        result_.lengths.back() = {axis.label, n, m, k, skipped};
    }

    bool isHuge() const { return input_.elements() >= leastHugeElements; }

    /// A round length is seldom one of many, and a huge problem pays for the few percent that a class costs.
    bool isRoundAndHuge(std::int64_t length) const {
        return isHuge() && length == classOf(length, perOctave_);
    }

    /// Whether the kernel is so small that short transforms or a direct sum serve inputs of any length.
    bool hasSmallKernel() const {
        return std::ranges::all_of(problem_.axes, [&](const Axis& axis) {
            return !axis.isConvolved() || tapsOf(axis).terms() <= mostSmallTaps;
        });
    }

    std::int64_t boundFor(const Axis& axis, std::int64_t n, std::int64_t taps) {
        const Ladder ladder = ladderFor(std::ranges::count_if(problem_.axes, &Axis::isConvolved));
        const std::int64_t least = std::max(ladder.start, 8 * taps);

        // The tiles of a wide class are made for large pictures, so a huge batch of small ones would mostly
        // idle.
        const bool isTooShort =
            hasSmallKernel() ? isHuge() && n < std::min(ladder.start, leastForWideTiles) : n < least;
        if (sharing_ != Sharing::Wide || settings_.preparesInput || isTooShort) {
            return classOf(n, perOctave_);
        }
        result_.longestTransforms[axis.label] = isHuge() ? 1 : least;
        return rungFor(n, ladder);
    }

    /// Takes an axis's own values out of a setting, and gives the list of those that are left.
    template <class T>
    std::vector<std::pair<int, T>>& forget(Settings::PerAxis<T>& setting, const Axis& axis) const {
        std::erase_if(setting.single,
                      [&](const auto& each) { return broadcast_.axisNumbered(each.first) == axis.label; });
        return setting.single;
    }

    /// Dense arrays need no strides. Those of the others become bounds, and the call gives its own.
    void shareStrides() {
        const bool hasOutputStrides = settings_.output.strides.has_value();
        const bool hasTapClasses = !settings_.variableTapsAxes.empty();
        const auto isDense = [](const ArrayLayout& layout) {
            return layout.strides == packedStrides(layout.shape, denseStrides(layout.shape));
        };
        settings_.input.strides = settings_.output.strides = std::nullopt;
        settings_.filter.strides = hasTapClasses ? std::nullopt : settings_.filter.strides;
        if (isDense(input_) && isDense(exact_.output) && !hasTapClasses) {
            return;
        }

        // The shapes at the bounds come from the class's spec itself.
        const CheckedSpec dense = result_.recipe.whole();
        const auto share = [](const ArrayLayout& own, const VariableLayout& bounds, Settings::Array& array,
                              std::optional<Strides>& ofCall) {
            std::vector<bool> isVariable(own.shape.size());
            for (std::size_t a = 0; a < bounds.axes.size(); ++a) {
                isVariable[a] = bounds.axes[a].extent.isVariable();
            }
            array.strides = stridesOfClass(own.shape, own.strides, bounds.shape, isVariable);
            ofCall = own.strides;
        };
        if (!isDense(input_)) {
            share(input_, settings_.preparesInput ? dense.prepared : dense.applied, settings_.input,
                  result_.inputStrides);
        }
        if (!isDense(exact_.output) || (settings_.inPlace && hasOutputStrides && settings_.input.strides)) {
            share(exact_.output, dense.output, settings_.output, result_.outputStrides);
        }
        if (hasTapClasses) {
            share(filter_, settings_.preparesInput ? dense.applied : dense.prepared, settings_.filter,
                  result_.kernelStrides);
        }
    }

    LengthClass& result_;
    Settings& settings_;
    const CheckedSpec& exact_;
    Sharing sharing_;
    bool hasInt64_;
    const fusion::Problem& problem_;
    const ArrayLayout& input_;
    const ArrayLayout& filter_;
    Broadcast broadcast_;
    int perOctave_;
};

} // namespace

LengthClass::LengthClass(Recipe given, const CheckedSpec& exact, const DeviceLimits& limits, Sharing sharing)
    : recipe(std::move(given)) {
    Classifier(*this, exact, limits, sharing).run();
}

std::int64_t originOf(const fusion::Line& taps, const fusion::Line& output, bool correlates) {
    return -taps.first + (correlates ? -output.first : output.first);
}

std::int64_t classOf(std::int64_t length, int perOctave) {
    const auto power = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(length));
    return roundUp(length, std::max<std::int64_t>(power / perOctave, 1));
}

} // namespace gpuconv
