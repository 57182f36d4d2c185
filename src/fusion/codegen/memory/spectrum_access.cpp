#include "fusion/codegen/memory/spectrum_access.hpp"

namespace gpuconv::fusion {

/// The mirror image has the negated frequency, which is found digit by digit from the least significant up.
/// Zeros stay until the first other digit d, which becomes radix - d. Each later digit d becomes radix - 1 -
/// d.
void StoredBin::advance(const SpectrumLayout& spectrumLayout, int axis, std::span<const ir::Value> digits) {
    ir::Builder& builder = *index.builder;
    ir::Value own = builder.integer(0);
    ir::Value image = builder.integer(0);
    ir::Value isZeroSoFar = builder.boolean(true);

    auto value = digits.begin();
    for (const SpectrumLayout::Digit& digit : spectrumLayout.digits) {
        if (digit.axis != axis) {
            continue;
        }
        const int radix = digit.butterfly.radix;
        const ir::Value d = *value++;
        const ir::Value complement =
            -d + (radix - 1) + select(isZeroSoFar, builder.integer(1), builder.integer(0));
        own = own + d * digit.stride;
        if (value != digits.end()) {
            isZeroSoFar = both(isZeroSoFar, d < 1);
            image = image + select(isZeroSoFar, builder.integer(0), complement * digit.stride);
            continue;
        }

        const ir::Value isMirrored = d >= (radix + 1) / 2;
        const ir::Value isOwnMirror =
            both(builder.boolean(radix % 2 == 0), both(isZeroSoFar, d < radix / 2 + 1));
        index = index + select(isMirrored, image + complement * digit.stride, own);
        isOwn = both(isOwn, either(negation(isMirrored), isOwnMirror));
        mirrors.push_back({axis, isMirrored});
    }
}

/// Whether the entry's bins are imaginary rather than real, for real taps with parities. Each odd axis
/// multiplies the spectrum by i or -i, so they are imaginary if the number of odd axes is odd.
ir::Value SpectrumAccess::isImaginary() const {
    ir::Value imaginary = entry_.builder->boolean(false);
    for (int axis = 0; axis < std::ssize(spectrumLayout_.axes); ++axis) {
        if (spectrumLayout_.axes[axis].isSymmetric) {
            imaginary = select(entries_.isOdd(entry_, axis), negation(imaginary), imaginary);
        }
    }
    return imaginary;
}

std::vector<fft::Complex> SpectrumAccess::load(const StoredBin& bin, ir::Value condition,
                                               ir::Reuse reuse) const {
    ir::Builder& builder = *entry_.builder;
    std::vector<ir::Value> parts = builder.load(buffer_, bin.index, condition, reuse);
    for (const auto& [axis, isMirrored] : bin.mirrors) {
        for (ir::Value& part : parts) {
            part = select(both(isMirrored, entries_.isOdd(entry_, axis)), -part, part);
        }
    }

    if (!isComplex(spectrumLayout_.type)) {
        const ir::Value zero = builder.real(0, parts[0].type());
        return {select(isImaginary(), fft::Complex{zero, parts[0]}, fft::Complex{parts[0], zero})};
    }
    std::vector<fft::Complex> bins;
    for (std::size_t part = 0; part < parts.size(); part += 2) {
        bins.push_back({parts[part], parts[part + 1]});
    }
    return bins;
}

void SpectrumAccess::store(const StoredBin& bin, std::span<const fft::Complex> values) const {
    std::vector<ir::Value> parts;
    for (const fft::Complex& value : values) {
        parts.insert(parts.end(), {value.re, value.im});
    }
    if (!isComplex(spectrumLayout_.type)) {
        parts = {select(isImaginary(), parts[1], parts[0])};
    }
    entry_.builder->store(buffer_, bin.index, parts, bin.isOwn);
}

} // namespace gpuconv::fusion
