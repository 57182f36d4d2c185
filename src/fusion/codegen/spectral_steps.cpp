#include "fusion/codegen/spectral_steps.hpp"

#include "fusion/codegen/evaluation.hpp"
#include "fusion/codegen/memory/spectrum_access.hpp"
#include "fusion/problem/linearity.hpp"

#include <map>

namespace gpuconv::fusion {
namespace {

/// The digits of bin `k` along an axis, one for each factor of the transform. One digit of the pass may span
/// several factors, and is then split up.
std::vector<ir::Value> digitsAlong(const Pass& pass, const ThreadCoord& coord, int axis, int k) {
    std::vector<ir::Value> values;
    for (const SpectrumLayout::Digit& factor : pass.spectrumLayout->digits) {
        if (factor.axis == axis && factor.butterfly.radix == 1) {
            values.push_back(coord.builder().integer(0));
            continue;
        }
        for (int d = 0; d < std::ssize(pass.digits) && factor.axis == axis; ++d) {
            const Digit& digit = pass.digits[d];
            if (digit.axis == axis && digit.weight <= factor.weight &&
                factor.weight < digit.weight * digit.extent.bound) {
                const ir::Value whole = coord.sum([&](int other) { return other == d ? 1 : 0; }, k);
                values.push_back(whole / (factor.weight / digit.weight) % factor.butterfly.radix);
            }
        }
    }
    return values;
}

/// Finds the element of the stored spectrum that holds bin `k` of a butterfly. It leaves out the row and the
/// column of a matrix, which `offsetOf` or the launch's arguments add.
StoredBin locate(const Pass& pass, const ThreadCoord& coord, int k) {
    const SpectrumLayout& spectrumLayout = *pass.spectrumLayout;
    const auto stride = [&](int d) {
        const Digit& digit = pass.digits[d];
        const bool counts =
            !(digit.isMixed && spectrumLayout.isMatrix) && !spectrumLayout.axes[digit.axis].isMirrored;
        return counts ? spectrumLayout.strideOf(digit.axis, digit.weight) / spectrumLayout.binsPerElement : 0;
    };

    StoredBin bin{coord.sum(stride, k / spectrumLayout.binsPerElement), coord.builder().boolean(true)};
    if (const std::optional<int> d = pass.itemDigit(); d && spectrumLayout.isSliced) {
        bin.index = bin.index - coord.firstItem() * (pass.digits[*d].extent.perCount * stride(*d));
    }
    for (int axis = 0; axis < std::ssize(spectrumLayout.axes); ++axis) {
        if (spectrumLayout.axes[axis].isMirrored) {
            bin.advance(spectrumLayout, axis, digitsAlong(pass, coord, axis, k));
        }
    }
    return bin;
}

/// The matrix entry that a butterfly is multiplied by; entry 0 if the filter is not a matrix.
Entry entryAt(const Pass& pass, const ThreadCoord& coord) {
    ir::Builder& builder = coord.builder();
    const Entries& entries = *pass.entries;
    if (!pass.spectrumLayout->isMatrix) {
        const ir::Value zero = builder.integer(0);
        return {zero, zero, zero, builder.boolean(false), builder.boolean(true)};
    }
    return entries.at(coord.position(entries.rowAxis, 0).value, coord.position(entries.columnAxis, 0).value);
}

/// How many elements of the stored spectrum lie from the first entry to `entry`.
ir::Value offsetOf(const Pass& pass, const Entry& entry) {
    const SpectrumLayout& spectrumLayout = *pass.spectrumLayout;
    const ir::Value rank = spectrumLayout.isMatrix ? pass.entries->rankOf(entry.number) : entry.number;
    return rank * (spectrumLayout.entryBins / spectrumLayout.binsPerElement);
}

/// Loads the filter's bins that one butterfly is multiplied by. Each element is loaded once, so entries (i,
/// j) and (j, i) of a symmetric or Hermitian matrix share a load.
class Factors {
public:
    explicit Factors(PassContext& context) : context_(context), pass_(context.pass) {}

    fft::Complex at(const ThreadCoord& coord, const Entry& entry, int k) {
        const int component = k % pass_.spectrumLayout->binsPerElement;
        StoredBin place = locate(pass_, coord, k - component);
        place.index = place.index + offsetOf(pass_, entry);

        Values& element = loaded_[{place.index.id, entry.number.id, k - component}];
        if (element.empty()) {
            element = SpectrumAccess(*pass_.spectrumLayout, *pass_.entries, context_.kernel.spectrumOf(pass_),
                                     entry.number)
                          .load(place, entry.isPresent, pass_.mapping.spectrumReuse);
        }
        const fft::Complex factor = select(entry.isFlipped, conj(element[component]), element[component]);
        return pass_.conjugates ? conj(factor) : factor;
    }

private:
    PassContext& context_;
    const Pass& pass_;
    std::map<std::array<int, 3>, Values> loaded_;
};

/// What `onSpectrum` can read at one bin: the product and its two factors. Each list has a value for each
/// channel, or a single one for all.
struct BinLeaves {
    Values products;
    Values applied;
    Values prepared;

    fft::Complex at(Node::Op op, int channel) const {
        const Values& values = op == Node::Op::Value      ? products
                               : op == Node::Op::InputBin ? applied
                                                          : prepared;
        return values[values.size() == 1 ? 0 : channel];
    }
};

/// Computes the leaves at bin `k`. With `isUnscaled`, it takes the stored spectrum's scale out of them.
BinLeaves leavesOf(PassContext& context, Factors& factors, const ThreadCoord& coord, const Channels& inputs,
                   int k, bool isUnscaled) {
    const Pass& pass = context.pass;
    BinLeaves leaves;
    for (const Values& channel : inputs) {
        leaves.applied.push_back(channel[k]);
    }
    if (!pass.spectrumLayout) {
        return {leaves.applied, leaves.applied, {context.constant(1)}};
    }

    const ir::Value unscale = context.constant(isUnscaled ? 1 / pass.spectrumLayout->scale : 1).re;
    for (int row = 0; row < pass.entries->mix.rows && pass.spectrumLayout->isMatrix; ++row) {
        fft::Complex sum = context.constant(0);
        for (int i = 0; i < std::ssize(inputs); ++i) {
            const Entry entry = pass.entries->at(context.builder.integer(row), context.builder.integer(i));
            sum = multiplyAdd(inputs[i][k], factors.at(coord, entry, k), sum);
        }
        leaves.products.push_back(sum * unscale);
    }
    for (int i = 0; i < std::ssize(inputs) && !pass.spectrumLayout->isMatrix; ++i) {
        leaves.prepared.push_back(factors.at(coord.inChannels(i, 0), entryAt(pass, coord), k) * unscale);
        leaves.products.push_back(inputs[i][k] * leaves.prepared.back());
    }
    return leaves;
}

} // namespace

Channels multiplyAdd(PassContext& context, const ThreadCoord& coord, const Channels& inputs,
                     Channels outputs) {
    multiplyAdd(context, coord, std::span(&inputs, 1), std::span(&outputs, 1));
    return outputs;
}

void multiplyAdd(PassContext& context, const ThreadCoord& coord, std::span<const Channels> inputs,
                 std::span<Channels> outputs) {
    Factors factors(context);
    for (int k = 0; k < std::ssize(inputs.front().front()); ++k) {
        for (int o = 0; o < std::ssize(outputs.front()); ++o) {
            for (int i = 0; i < std::ssize(inputs.front()); ++i) {
                const fft::Complex factor =
                    factors.at(coord, entryAt(context.pass, coord.inChannels(i, o)), k);
                for (std::size_t item = 0; item < inputs.size(); ++item) {
                    outputs[item][o][k] = multiplyAdd(inputs[item][i][k], factor, outputs[item][o][k]);
                }
            }
        }
    }
}

Channels mapBins(PassContext& context, const ThreadCoord& coord, const Channels& inputs) {
    const Pass& pass = context.pass;
    const ArrayPlaces places(context, pass.bins);
    const ir::Value always = context.builder.boolean(true);
    const bool isUnscaled = needsUnscaledBins(pass.bins.operand.function);
    Factors factors(context);

    Channels outputs(pass.outputs());
    for (int k = 0; k < std::ssize(inputs.front()); ++k) {
        const BinLeaves leaves = leavesOf(context, factors, coord, inputs, k, isUnscaled);
        for (int o = 0; o < pass.outputs(); ++o) {
            const auto mapped = [&](const Image& image) {
                const auto seen = [&](const fft::Complex& value) {
                    return select(image.isMirrored, conj(value), value);
                };
                fft::Complex result;
                places.forEachElement(places.locate(coord.inChannels(0, o), k, image.isMirrored),
                                      [&](const Location& bin) {
                                          const Evaluation evaluation(
                                              context, *pass.bins.operand.function,
                                              [&](Node::Op op, int channel) {
                                                  return seen(leaves.at(op, channel < 0 ? o : channel));
                                              },
                                              bin, always);
                                          evaluation.write(image.isOwner);
                                          result = seen(evaluation.value());
                                      });
                return result;
            };
            outputs[o].push_back(meanOfImages(context, mapped(places.imageOf(coord, k)),
                                              places.hasSecondImage(coord, k),
                                              [&] { return mapped({always, always}); }));
        }
    }
    return outputs;
}

void keep(PassContext& context, const ThreadCoord& coord, const Values& bins) {
    const Pass& pass = context.pass;
    const SpectrumAccess spectrum(*pass.spectrumLayout, *pass.entries, context.kernel.spectrumOf(pass),
                                  context.kernel.entry);
    Values scaled(bins.size());
    std::ranges::transform(bins, scaled.begin(),
                           [&](const fft::Complex& bin) { return bin * context.constant(pass.scale).re; });
    for (int first = 0; first < std::ssize(bins); first += pass.spectrumLayout->binsPerElement) {
        spectrum.store(locate(pass, coord, first),
                       std::span(scaled).subspan(first, pass.spectrumLayout->binsPerElement));
    }
}

Values recall(PassContext& context, const ThreadCoord& coord) {
    const Pass& pass = context.pass;
    const SpectrumAccess spectrum(*pass.spectrumLayout, *pass.entries, context.kernel.spectrumOf(pass),
                                  context.kernel.entry);
    const ir::Value isPresent = pass.spectrumLayout->isMatrix ? pass.entries->isPresent(context.kernel.entry)
                                                              : context.builder.boolean(true);
    Values bins;
    while (std::ssize(bins) < coord.stage().butterfly.bins()) {
        const StoredBin place = locate(pass, coord, static_cast<int>(bins.size()));
        for (const fft::Complex& bin : spectrum.load(place, isPresent)) {
            bins.push_back(bin * context.constant(pass.scale).re);
        }
    }
    return bins;
}

} // namespace gpuconv::fusion
