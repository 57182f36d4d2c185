#include "fusion/spectral_steps.hpp"

#include "fusion/spectrum_access.hpp"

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
                factor.weight < digit.weight * digit.extent) {
                const ir::Value whole = site.sum([&](int other) { return other == d ? 1 : 0; }, k);
                values.push_back(whole / (factor.weight / digit.weight) % factor.butterfly.radix);
            }
        }
    }
    return values;
}

/// The element that holds bin k. Mixed digits are left to the entry.
StoredBin locate(const Pass& pass, const Site& site, int k) {
    const Storage& storage = *pass.storage;
    const auto stride = [&](int d) {
        const Digit& digit = pass.digits[d];
        const bool counts = !digit.isMixed && !storage.axes[digit.axis].isMirrored;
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

} // namespace

Channels multiplyAdd(Frame& frame, const Site& site, const Channels& inputs, Channels outputs) {
    const Pass& pass = frame.pass;
    for (int first = 0; first < std::ssize(inputs.front()); first += pass.storage->binsPerElement) {
        const StoredBin bin = locate(pass, site, first);
        std::map<std::pair<ir::Id, ir::Id>, Values> loaded; // Both sides of a triangle take one load.

        for (int o = 0; o < std::ssize(outputs); ++o) {
            for (int i = 0; i < std::ssize(inputs); ++i) {
                const Entry entry = entryAt(pass, site.inChannels(i, o));
                StoredBin place = bin;
                place.index = bin.index + offsetOf(pass, site, entry);
                Values& factors = loaded[{place.index.id, entry.number.id}];
                if (factors.empty()) {
                    factors = SpectrumAccess(*pass.storage, *pass.entries, frame.spectrum, entry.number)
                                  .load(place, entry.isPresent);
                }

                for (int k = first; const fft::Complex& stored : factors) {
                    const fft::Complex factor = select(entry.isFlipped, conj(stored), stored);
                    outputs[o][k] =
                        multiplyAdd(inputs[i][k], pass.conjugates ? conj(factor) : factor, outputs[o][k]);
                    ++k;
                }
            }
        }
    }
    return outputs;
}

void keep(Frame& frame, const Site& site, const Values& bins) {
    const Pass& pass = frame.pass;
    const SpectrumAccess spectrum(*pass.storage, *pass.entries, frame.spectrum, frame.entry);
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
    const SpectrumAccess spectrum(*pass.storage, *pass.entries, frame.spectrum, frame.entry);
    const ir::Value isPresent =
        pass.storage->isMatrix ? pass.entries->isPresent(frame.entry) : frame.builder.boolean(true);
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
