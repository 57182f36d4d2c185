#include "fusion/codegen/spectral_steps.hpp"

#include "fusion/codegen/evaluation.hpp"
#include "fusion/codegen/memory/spectrum_access.hpp"
#include "fusion/problem/linearity.hpp"

#include <map>

namespace gpuconv::fusion {
namespace {

/// The digit of each factor along an axis. One digit of the pass may hold several.
std::vector<ir::Value> digitsAlong(const Pass& pass, const Site& site, int axis, int k) {
    std::vector<ir::Value> values;
    for (const Storage::Digit& factor : pass.storage->digits) {
        for (int d = 0; d < std::ssize(pass.digits) && factor.axis == axis; ++d) {
            const Digit& digit = pass.digits[d];
            if (digit.axis == axis && digit.weight <= factor.weight &&
                factor.weight < digit.weight * digit.extent.bound) {
                const ir::Value whole = site.sum([&](int other) { return other == d ? 1 : 0; }, k);
                values.push_back(whole / (factor.weight / digit.weight) % factor.butterfly.radix);
            }
        }
    }
    return values;
}

/// The element that holds bin k. The digits of a matrix are left to the entry.
StoredBin locate(const Pass& pass, const Site& site, int k) {
    const Storage& storage = *pass.storage;
    const auto stride = [&](int d) {
        const Digit& digit = pass.digits[d];
        const bool counts = !(digit.isMixed && storage.isMatrix) && !storage.axes[digit.axis].isMirrored;
        return counts ? storage.strideOf(digit.axis, digit.weight) / storage.binsPerElement : 0;
    };

    StoredBin bin{site.sum(stride, k / storage.binsPerElement), site.builder().boolean(true)};
    for (int axis = 0; axis < std::ssize(storage.axes); ++axis) {
        if (storage.axes[axis].isMirrored) {
            bin.advance(storage, axis, digitsAlong(pass, site, axis, k));
        }
    }
    return bin;
}

Entry entryAt(const Pass& pass, const Site& site) {
    ir::Builder& builder = site.builder();
    const Entries& entries = *pass.entries;
    if (!pass.storage->isMatrix) {
        const ir::Value zero = builder.integer(0);
        return {zero, zero, zero, builder.boolean(false), builder.boolean(true)};
    }
    return entries.at(site.position(entries.rowAxis, 0).value, site.position(entries.columnAxis, 0).value);
}

/// From the first entry to this one. In a direct sum, a flipped entry takes its taps from the other end.
ir::Value offsetOf(const Pass& pass, const Site& site, const Entry& entry) {
    const Storage& storage = *pass.storage;
    ir::Value toOtherEnd = site.builder().integer(0);
    for (int axis = 0; axis < std::ssize(storage.axes); ++axis) {
        if (const Storage::Axis& along = storage.axes[axis]; along.taps > 0) {
            toOtherEnd = toOtherEnd + (site.position(axis, 0).value * -2 + (along.taps - 1)) * along.stride;
        }
    }
    const ir::Value rank = storage.isMatrix ? pass.entries->rankOf(entry.number) : entry.number;
    return rank * (storage.entryBins / storage.binsPerElement) +
           select(entry.isFlipped, toOtherEnd, site.builder().integer(0));
}

/// The kernel's bins for one butterfly, each loaded once: both sides of a triangle take one load.
class Factors {
public:
    explicit Factors(Frame& frame) : frame_(frame), pass_(frame.pass) {}

    fft::Complex at(const Site& site, const Entry& entry, int k) {
        const int lane = k % pass_.storage->binsPerElement;
        StoredBin place = locate(pass_, site, k - lane);
        place.index = place.index + offsetOf(pass_, site, entry);

        Values& element = loaded_[{place.index.id, entry.number.id, k - lane}];
        if (element.empty()) {
            element = SpectrumAccess(*pass_.storage, *pass_.entries, frame_.draft.spectrum, entry.number)
                          .load(place, entry.isPresent, pass_.mapping.spectrumReuse);
        }
        const fft::Complex factor = select(entry.isFlipped, conj(element[lane]), element[lane]);
        return pass_.conjugates ? conj(factor) : factor;
    }

private:
    Frame& frame_;
    const Pass& pass_;
    std::map<std::array<int, 3>, Values> loaded_;
};

/// Bin k in each channel.
struct BinLeaves {
    Values products;
    Values applied;
    Values prepared;

    fft::Complex at(Node::Op op, int channel) const {
        const Values& values = op == Node::Op::Value           ? products
                               : op == Node::Op::AppliedFactor ? applied
                                                               : prepared;
        return values[values.size() == 1 ? 0 : channel];
    }
};

BinLeaves leavesOf(Frame& frame, Factors& factors, const Site& site, const Channels& inputs, int k,
                   bool isUnscaled) {
    const Pass& pass = frame.pass;
    BinLeaves leaves;
    for (const Values& channel : inputs) {
        leaves.applied.push_back(channel[k]);
    }
    if (!pass.storage) {
        return {leaves.applied, leaves.applied, {frame.constant(1)}};
    }

    const ir::Value unscale = frame.constant(isUnscaled ? 1 / pass.storage->scale : 1).re;
    for (int row = 0; row < pass.entries->mix.rows && pass.storage->isMatrix; ++row) {
        fft::Complex sum = frame.constant(0);
        for (int i = 0; i < std::ssize(inputs); ++i) {
            const Entry entry = pass.entries->at(frame.builder.integer(row), frame.builder.integer(i));
            sum = multiplyAdd(inputs[i][k], factors.at(site, entry, k), sum);
        }
        leaves.products.push_back(sum * unscale);
    }
    for (int i = 0; i < std::ssize(inputs) && !pass.storage->isMatrix; ++i) {
        leaves.prepared.push_back(factors.at(site.inChannels(i, 0), entryAt(pass, site), k) * unscale);
        leaves.products.push_back(inputs[i][k] * leaves.prepared.back());
    }
    return leaves;
}

} // namespace

Channels multiplyAdd(Frame& frame, const Site& site, const Channels& inputs, Channels outputs) {
    Factors factors(frame);
    for (int k = 0; k < std::ssize(inputs.front()); ++k) {
        for (int o = 0; o < std::ssize(outputs); ++o) {
            for (int i = 0; i < std::ssize(inputs); ++i) {
                const fft::Complex factor = factors.at(site, entryAt(frame.pass, site.inChannels(i, o)), k);
                outputs[o][k] = multiplyAdd(inputs[i][k], factor, outputs[o][k]);
            }
        }
    }
    return outputs;
}

Channels filter(Frame& frame, const Site& site, const Channels& inputs) {
    const Pass& pass = frame.pass;
    const ArrayPlaces places(frame, pass.bins);
    const ir::Value always = frame.builder.boolean(true);
    const bool isUnscaled = needsUnscaledBins(pass.bins.operand.function);
    Factors factors(frame);

    Channels outputs(pass.outputs());
    for (int k = 0; k < std::ssize(inputs.front()); ++k) {
        const BinLeaves leaves = leavesOf(frame, factors, site, inputs, k, isUnscaled);
        for (int o = 0; o < pass.outputs(); ++o) {
            const auto mapped = [&](const Image& image) {
                const auto seen = [&](const fft::Complex& value) {
                    return select(image.isMirrored, conj(value), value);
                };
                fft::Complex result;
                places.forEachElement(places.locate(site.inChannels(0, o), k, image.isMirrored),
                                      [&](const Location& bin) {
                                          const Evaluation evaluation(
                                              frame, *pass.bins.operand.function,
                                              [&](Node::Op op, int channel) {
                                                  return seen(leaves.at(op, channel < 0 ? o : channel));
                                              },
                                              bin, always);
                                          evaluation.write(image.isOwner);
                                          result = seen(evaluation.value());
                                      });
                return result;
            };
            outputs[o].push_back(meanOfImages(frame, mapped(places.imageOf(site, k)),
                                              places.hasSecondImage(site, k),
                                              [&] { return mapped({always, always}); }));
        }
    }
    return outputs;
}

void keep(Frame& frame, const Site& site, const Values& bins) {
    const Pass& pass = frame.pass;
    const SpectrumAccess spectrum(*pass.storage, *pass.entries, frame.draft.spectrum, frame.draft.entry);
    Values scaled(bins.size());
    std::ranges::transform(bins, scaled.begin(),
                           [&](const fft::Complex& bin) { return bin * frame.constant(pass.scale).re; });
    for (int first = 0; first < std::ssize(bins); first += pass.storage->binsPerElement) {
        spectrum.store(locate(pass, site, first),
                       std::span(scaled).subspan(first, pass.storage->binsPerElement));
    }
}

Values recall(Frame& frame, const Site& site) {
    const Pass& pass = frame.pass;
    const SpectrumAccess spectrum(*pass.storage, *pass.entries, frame.draft.spectrum, frame.draft.entry);
    const ir::Value isPresent =
        pass.storage->isMatrix ? pass.entries->isPresent(frame.draft.entry) : frame.builder.boolean(true);
    Values bins;
    while (std::ssize(bins) < site.stage().butterfly.bins()) {
        const StoredBin place = locate(pass, site, static_cast<int>(bins.size()));
        for (const fft::Complex& bin : spectrum.load(place, isPresent)) {
            bins.push_back(bin * frame.constant(pass.scale).re);
        }
    }
    return bins;
}

} // namespace gpuconv::fusion
