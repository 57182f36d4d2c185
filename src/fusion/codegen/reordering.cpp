#include "fusion/codegen/reordering.hpp"

#include "fusion/codegen/memory/element.hpp"
#include "fusion/codegen/memory/spectrum_access.hpp"
#include "fusion/plan/mapper.hpp"

#include <algorithm>
#include <numeric>

namespace gpuconv::fusion {
namespace {

/// Names one bin, with a value for each axis of the problem: a frequency from 0 to the grid's length - 1
/// along a convolved axis, and an index along any other.
using Place = std::vector<ir::Value>;

/// Builds a kernel that copies bins between a natural spectrum and a stored one. It has a thread for each
/// element of the dense array that `lines` describe.
class Reordering {
public:
    Reordering(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
               std::vector<Line> lines, std::string name, const Target& target)
        : problem_(problem), plan_(plan), spectrumLayout_(*plan.spectrumLayout), spectrum_(spectrum),
          lines_(std::move(lines)),
          threads_(static_cast<int>(std::min<std::int64_t>(target.limits.threads, 256))),
          groups_(ceilDivide(elementsOf(lines_), threads_)), builder_(std::move(name), threads_, groups_),
          natural_(addBuffer("natural", spectrum.type, elementsOf(spectrum.lines) * sizeOf(spectrum.type))),
          stored_(addBuffer("bins", spectrumLayout_.type, spectrumLayout_.bytes)) {
        checkGroups(groups_);
    }

    Program importing() && {
        return lowered(BufferRole::Input, [&](const Place& place) {
            const ir::Value entry = entryAt(place);
            builder_.when(both(isPresent(entry), negation(isConjugate(place))), [&] {
                access(entry).store(storedBin(place),
                                    std::array{naturalBin(place) * constant(spectrumLayout_.scale)});
            });
        });
    }

    Program exporting() && {
        return lowered(BufferRole::Output, [&](const Place& place) {
            const ir::Value entry = entryAt(place);
            const ir::Value conjugates = isConjugate(place);
            const StoredBin stored = storedBin(negatedIf(conjugates, place));
            const fft::Complex bin =
                access(entry).load(stored, isPresent(entry)).front() * constant(1 / spectrumLayout_.scale);
            builder_.store(natural_, naturalIndex(place),
                           std::array{bin.re, select(conjugates, -bin.im, bin.im)}, builder_.boolean(true));
        });
    }

private:
    static std::int64_t elementsOf(const std::vector<Line>& lines) {
        return std::transform_reduce(lines.begin(), lines.end(), std::int64_t{1}, cappedProduct,
                                     std::mem_fn(&Line::count));
    }

    int addBuffer(std::string name, Type type, std::int64_t bytes) {
        return builder_.addBuffer(bufferOf(std::move(name), type, bytes));
    }

    /// Builds the program in which each thread runs `body` at its own place. `natural` is the role of the
    /// natural spectrum's buffer.
    Program lowered(BufferRole natural, const std::function<void(const Place&)>& body) {
        const ir::Value thread = builder_.groupIndex() * threads_ + builder_.threadIndex();
        builder_.when(thread < elementsOf(lines_), [&] {
            Place place(lines_.size());
            ir::Value rest = thread;
            for (auto a = std::ssize(lines_) - 1; a >= 0; --a) {
                const Axis& axis = problem_.axes[a];
                place[a] = rest % lines_[a].count;
                place[a] = axis.isConvolved() ? (place[a] + modulo(lines_[a].first, axis.grid)) % axis.grid
                                              : place[a];
                rest = rest / lines_[a].count;
            }
            body(place);
        });
        const Launch launch{std::make_shared<ir::Kernel>(std::move(builder_).finish(1)),
                            GroupCount(groups_),
                            {{natural}, {BufferRole::Spectrum}}};
        return {problem_.type, {launch}};
    }

    ir::Value constant(double value) { return builder_.real(value, scalarOf(problem_.type)); }
    SpectrumAccess access(ir::Value entry) const {
        return {spectrumLayout_, *plan_.grid.entries, stored_, entry};
    }

    ir::Value entryAt(const Place& place) {
        ir::Value entry = builder_.integer(0);
        for (std::size_t a = 0; a < place.size(); ++a) {
            entry = problem_.axes[a].channel == Channel::None ? entry : entry * lines_[a].count + place[a];
        }
        return entry;
    }

    ir::Value isPresent(ir::Value entry) {
        return spectrumLayout_.isMatrix ? plan_.grid.entries->isPresent(entry) : builder_.boolean(true);
    }

    /// The place with the opposite frequency along every convolved axis where `condition` holds; otherwise
    /// `place`.
    Place negatedIf(ir::Value condition, Place place) const {
        for (std::size_t a = 0; a < place.size(); ++a) {
            if (const Axis& axis = problem_.axes[a]; axis.isConvolved()) {
                place[a] = select(condition, (-place[a] + axis.grid) % axis.grid, place[a]);
            }
        }
        return place;
    }

    /// Whether the stored spectrum has this bin only as the conjugate of the opposite one. The first
    /// butterfly of real data keeps just one of each such pair.
    ir::Value isConjugate(const Place& place) {
        const SpectrumLayout::Digit& first = spectrumLayout_.digits.front();
        for (std::size_t a = 0; a < place.size(); ++a) {
            if (plan_.transformOf(problem_.axes[a]) == first.axis) {
                return place[a] % first.butterfly.radix >= first.butterfly.bins();
            }
        }
        return builder_.boolean(false);
    }

    StoredBin storedBin(const Place& place) {
        const ir::Value entry = entryAt(place);
        StoredBin bin{(spectrumLayout_.isMatrix ? plan_.grid.entries->rankOf(entry) : entry) *
                          spectrumLayout_.entryBins,
                      builder_.boolean(true)};
        for (std::size_t a = 0; a < place.size(); ++a) {
            const Axis& axis = problem_.axes[a];
            if (const int g = plan_.transformOf(axis); g >= 0) {
                advance(bin, g, place[a]);
            } else if (!axis.isConvolved() && axis.channel == Channel::None) {
                bin.index = bin.index + place[a] * (axis.spectrumStride * spectrumLayout_.filterBins);
            }
        }
        return bin;
    }

    /// Moves `bin` from frequency 0 to `frequency` along one axis of the grid.
    void advance(StoredBin& bin, int axis, ir::Value frequency) const {
        std::vector<ir::Value> digits;
        ir::Value offset = frequency * 0;
        for (const SpectrumLayout::Digit& digit : spectrumLayout_.digits) {
            if (digit.axis == axis) {
                const int together =
                    &digit == &spectrumLayout_.digits.back() ? spectrumLayout_.binsPerElement : 1;
                digits.push_back(frequency % digit.butterfly.radix);
                offset = offset + digits.back() / together * digit.stride + digits.back() % together;
                frequency = frequency / digit.butterfly.radix;
            }
        }
        if (spectrumLayout_.axes[axis].isMirrored) {
            bin.advance(spectrumLayout_, axis, digits);
        } else {
            bin.index = bin.index + offset;
        }
    }

    ir::Value naturalIndex(const Place& place) {
        ir::Value index = builder_.integer(0);
        for (std::size_t a = 0; a < place.size(); ++a) {
            const Line& line = spectrum_.lines[a];
            index = index + (line.first < 0 ? (place[a] + -line.first) % line.count : place[a]) * line.stride;
        }
        return index;
    }

    fft::Complex load(const Place& place, ir::Value condition) {
        const std::vector<ir::Value> parts = builder_.load(natural_, naturalIndex(place), condition);
        return {parts[0], parts.size() > 1 ? parts[1] : constant(0)};
    }

    /// Loads a bin of the whole spectrum from the natural one. Half a spectrum may hold the bin itself, its
    /// conjugate at the opposite frequency, or both. If it holds both, each counts half, as in NumPy's
    /// `irfftn`.
    fft::Complex naturalBin(const Place& place) {
        const int halved = spectrum_.halvedAxis;
        if (halved < 0) {
            return load(place, builder_.boolean(true));
        }
        const Place opposite = negatedIf(builder_.boolean(true), place);
        const ir::Value hasOwn = place[halved] < spectrum_.lines[halved].count;
        const ir::Value hasOpposite = opposite[halved] < spectrum_.lines[halved].count;
        return (load(place, hasOwn) + conj(load(opposite, hasOpposite))) *
               select(both(hasOwn, hasOpposite), constant(0.5), constant(1));
    }

    const Problem& problem_;
    const Plan& plan_;
    const SpectrumLayout& spectrumLayout_;
    const NaturalSpectrum& spectrum_;
    std::vector<Line> lines_;
    int threads_;
    std::int64_t groups_;
    ir::Builder builder_;
    int natural_;
    int stored_;
};

} // namespace

Program importBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target) {
    std::vector<Line> whole = spectrum.lines;
    if (spectrum.halvedAxis >= 0) {
        whole[spectrum.halvedAxis].count = problem.axes[spectrum.halvedAxis].grid;
    }
    return Reordering(problem, plan, spectrum, std::move(whole), "gpuconv_import", target).importing();
}

Program exportBins(const Problem& problem, const Plan& plan, const NaturalSpectrum& spectrum,
                   const Target& target) {
    return Reordering(problem, plan, spectrum, spectrum.lines, "gpuconv_export", target).exporting();
}

} // namespace gpuconv::fusion
