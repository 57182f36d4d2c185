#include "fusion/codegen/memory/array_access.hpp"

#include "fusion/codegen/accumulator.hpp"
#include "fusion/codegen/evaluation.hpp"
#include "fusion/codegen/memory/element.hpp"

#include <bit>

namespace gpuconv::fusion {
namespace {

/// Of a number below the modulus. Without 64-bit integers, one factor goes in a few bits at a time.
ir::Value squareModulo(ir::Value number, std::int64_t modulus, bool hasInt64) {
    const auto base =
        static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>((1 << 30) / modulus)));
    if (hasInt64 || base >= modulus || base < 2) {
        return number * number % modulus;
    }
    std::int64_t weight = 1;
    while (weight * base < modulus) {
        weight *= base;
    }
    ir::Value square = number.builder->integer(0);
    for (; weight > 0; weight /= base) {
        square = (square * base + number * (number / weight % base)) % modulus;
    }
    return square;
}

} // namespace

fft::Complex meanOfImages(Frame& frame, const fft::Complex& first, ir::Value hasSecond,
                          const std::function<fft::Complex()>& second) {
    if (hasSecond.is(0)) {
        return first;
    }
    Variable mean(frame.builder, frame.scalar());
    mean.assign(first);
    frame.builder.when(hasSecond, [&] { mean.assign((first + second()) * frame.constant(0.5).re); });
    return mean.read();
}

int ArrayAccess::bufferOf(int part, int plane) const {
    return frame_.draft.bufferAt(view_.argument(part, plane));
}

void ArrayAccess::forEachPart(const Site& site, const std::function<void(int)>& visit) const {
    const std::vector<int> parts = frame_.pass.partsOf(view_);
    const ir::Value number =
        view_.operand.isSeparate ? places_.entryAt(site).number : frame_.builder.integer(0);
    for (const int part : parts) {
        frame_.builder.when(both(number >= part, number < part + 1), [&] { visit(part); });
    }
}

/// With its signs and its chirps.
fft::Complex ArrayAccess::weighted(fft::Complex value, const Location& location) const {
    for (const ir::Value isNegated : location.negations) {
        value = select(isNegated, -value, value);
    }
    for (const auto& [axis, t] : location.chirped) {
        if (location.exists.is(0)) {
            break;
        }
        const Chirp& chirp = view_.axes[axis].line.chirp;
        const ir::Value reduced =
            select(location.exists, t.modulo(2 * chirp.length).value, frame_.builder.integer(0));
        const fft::Complex root = frame_.twiddles.root(
            frame_.draft.table(), squareModulo(reduced, 2 * chirp.length, frame_.pass.mapping.hasInt64),
            2 * chirp.length);
        value = value * (chirp.sign < 0 ? root : conj(root));
        if (chirp.halvesOwnMirrors) {
            value = select(reduced * 2 % chirp.length < 1, value * frame_.constant(0.5).re, value);
        }
    }
    return value;
}

fft::Complex ArrayAccess::loadElement(int part, const Location& location) const {
    const Operand& operand = view_.operand;
    const fft::Complex zero = frame_.constant(0);
    if (location.exists.is(0)) {
        return zero;
    }

    const ir::Value isRead = both(location.exists, location.isStored);
    std::vector<ir::Value> parts;
    for (int plane = 0; plane < operand.planes() && operand.hasMemory; ++plane) {
        for (const ir::Value stored :
             frame_.builder.load(bufferOf(part, plane), location.offset(), isRead, view_.reuse)) {
            parts.push_back(convert(decoded(stored, operand.type), frame_.scalar()));
        }
    }
    fft::Complex value = operand.hasMemory ? fft::Complex{parts[0], parts.size() > 1 ? parts[1] : zero.im}
                                           : select(isRead, frame_.constant(1), zero);
    if (operand.function) {
        const Evaluation mapped(
            frame_, *operand.function, [&](Node::Op, int) { return value; }, location, isRead);
        mapped.write(location.isOwner);
        value = select(isRead, mapped.value(), zero);
    }
    value =
        select(both(location.exists, negation(location.isStored)), frame_.constant(operand.constant), value);
    value = select(location.entry.isFlipped, conj(value), value);
    return weighted(operand.isConjugated ? conj(value) : value, location);
}

fft::Complex ArrayAccess::loadFolded(int part, const Location& location) const {
    if (places_.foldsSeveral(location)) {
        Accumulator sum(frame_.builder, frame_.scalar(), Accumulator::Kind::Compensated);
        places_.forEachElement(location,
                               [&](const Location& element) { sum.add(loadElement(part, element)); });
        return sum.read();
    }
    fft::Complex value;
    places_.forEachElement(location, [&](const Location& element) { value = loadElement(part, element); });
    return value;
}

fft::Complex ArrayAccess::loadValue(int part, const Site& site, int k) const {
    const auto loadImage = [&](const Image& image) {
        Location location = places_.locate(site, k, image.isMirrored);
        location.isOwner = image.isOwner;
        const fft::Complex value = loadFolded(part, location);
        return select(image.isMirrored, conj(value), value);
    };
    const ir::Value always = frame_.builder.boolean(true);
    return meanOfImages(frame_, loadImage(places_.imageOf(site, k)), places_.hasSecondImage(site, k),
                        [&] { return loadImage({always, always}); });
}

Values ArrayAccess::load(const Site& site, int count) const {
    Values values(count);
    if (!view_.operand.isSeparate) {
        for (int k = 0; k < count; ++k) {
            values[k] = loadValue(0, site, k);
        }
        return values;
    }

    std::vector<Variable> loaded;
    std::generate_n(std::back_inserter(loaded), count,
                    [&] { return Variable(frame_.builder, frame_.scalar()); });
    std::vector<bool> isZero(count, true);
    forEachPart(site, [&](int part) {
        for (int k = 0; k < count; ++k) {
            if (const fft::Complex value = loadValue(part, site, k); !value.re.is(0) || !value.im.is(0)) {
                loaded[k].assign(value);
                isZero[k] = false;
            }
        }
    });
    for (int k = 0; k < count; ++k) {
        values[k] = isZero[k] ? frame_.constant(0) : loaded[k].read();
    }
    return values;
}

ArrayAccess::Stores ArrayAccess::prepareStores(int part, const Location& element, fft::Complex value) const {
    const Operand& operand = view_.operand;
    if (element.exists.is(0)) {
        return [] {};
    }
    value = weighted(value, element);
    value.im = operand.dropsImaginary ? frame_.constant(0).im : operand.isConjugated ? -value.im : value.im;

    std::optional<Evaluation> mapped;
    if (operand.function) {
        mapped.emplace(
            frame_, *operand.function, [&](Node::Op, int) { return value; }, element, element.exists);
    }
    std::vector<ir::Value> parts = mapped ? mapped->parts() : std::vector{value.re, value.im};
    parts.resize(2, frame_.constant(0).im);

    return [this, part, parts, mapped, offset = element.offset(),
            condition = mapped ? mapped->condition() : element.exists] {
        for (int plane = 0; plane < view_.operand.planes() && view_.operand.hasMemory; ++plane) {
            storeElement(frame_.builder, bufferOf(part, plane), view_.type(), offset,
                         std::span(parts).subspan(plane), condition, view_.reuse);
        }
        if (mapped) {
            mapped->write(frame_.builder.boolean(true));
        }
    };
}

void ArrayAccess::store(const Site& site, const Values& values) const {
    forEachPart(site, [&](int part) {
        std::vector<Stores> waiting;
        for (int k = 0; k < std::ssize(values); ++k) {
            const auto [isMirrored, isOwner] = places_.imageOf(site, k);
            Location location = places_.locate(site, k, isMirrored);
            location.exists = both(location.exists, isOwner);
            const bool waits = view_.operand.function && !places_.foldsSeveral(location);
            places_.forEachElement(location, [&](const Location& element) {
                const Stores stores =
                    prepareStores(part, element, select(isMirrored, conj(values[k]), values[k]));
                waits ? waiting.push_back(stores) : stores();
            });

            frame_.builder.when(places_.hasSecondImage(site, k), [&] {
                places_.forEachElement(
                    places_.locate(site, k, frame_.builder.boolean(true)),
                    [&](const Location& element) { prepareStores(part, element, conj(values[k]))(); });
            });
        }
        for (const Stores& stores : waiting) {
            stores();
        }
    });
}

void ArrayAccess::prefetch(const Site& site, ir::Value thread) const {
    const Stage& stage = site.stage();
    const Digit& digit = frame_.pass.digits[stage.digit];
    const std::int64_t live = view_.axes[digit.axis].ahead;
    const std::int64_t values = std::min<std::int64_t>(stage.butterfly.radix, ceilDivide(live, digit.weight));
    const std::int64_t perLine = lineBytes / sizeOf(view_.type());

    const Location first = places_.locate(site, 0, frame_.builder.boolean(false));
    for (std::int64_t skipped = 0; skipped < values; skipped += perLine) {
        const ir::Value k = thread % perLine + skipped;
        const ir::Value isLive =
            both(k < values, site.position(digit.axis, 0).value + k * digit.weight < live);
        site.builder().prefetch(bufferOf(0), first.offset() + k * frame_.pass.strideIn(view_, stage.digit),
                                both(first.exists, isLive));
    }
}

} // namespace gpuconv::fusion
