#include "operations/trigonometric_line.hpp"

#include <numbers>

namespace gpuconv {
namespace {

using Get = TrigonometricLine::Get;
using Put = TrigonometricLine::Put;
using Map = std::function<Expr(const Expr& index)>;

/// exp(-i pi k / n)
Expr turn(const Expr& k, std::int64_t n) {
    return polar(1, k * (-std::numbers::pi / static_cast<double>(n)));
}

/// The sample at place m in Makhoul's order, which has the even samples in ascending order and then the odd
/// ones in descending order. For n = 6 that is 0 2 4 5 3 1.
Expr unshuffled(const Expr& m, std::int64_t n) {
    return select(2 * m < n, 2 * m, 2 * n - 1 - 2 * m);
}

/// DCT-I, as the real part of a transform of length 2 (n - 1). It loads one half of the even extension, with
/// the inner samples doubled, and leaves zeros for the other half.
TrigonometricLine cosines1(std::int64_t n) {
    return {
        .samples = n,
        .grid = 2 * (n - 1),
        .load = [=](const Expr& j, const Get& get) { return get(j) * select(j > 0 && j < n - 1, 2.0, 1.0); },
        .store = [](const Expr& k, const Expr& bin, const Put& put) { put(k, real(bin)); }};
}

/// DST-I, from the imaginary part of a transform of length 2 (n + 1), whose samples start with a zero.
TrigonometricLine sines1(std::int64_t n) {
    return {.samples = n + 1,
            .grid = 2 * (n + 1),
            .load = [](const Expr& j, const Get& get) { return get(j - 1); },
            .store = [](const Expr& k, const Expr& bin, const Put& put) { put(k - 1, -2 * imag(bin)); }};
}

/// DCT-II. For its results y, y[k] - i y[n - k] is 2 exp(-i pi k / 2n) times bin k of the unshuffled samples.
TrigonometricLine cosines2(std::int64_t n) {
    return {.samples = n,
            .grid = n,
            .load = [=](const Expr& m, const Get& get) { return get(unshuffled(m, n)); },
            .store =
                [=](const Expr& k, const Expr& bin, const Put& put) {
                    const Expr pair = bin * (2 * turn(k, 2 * n));
                    put(k, real(pair));
                    put(select(2 * k < n, n - k, n), -imag(pair));
                }};
}

/// DCT-III, which takes the steps of `cosines2` backwards.
TrigonometricLine cosines3(std::int64_t n) {
    return {
        .samples = n,
        .grid = n,
        .isInverse = true,
        .load = [=](const Expr& k,
                    const Get& get) { return complex(get(k), -get(n - k)) * conj(turn(k, 2 * n)); },
        .store = [=](const Expr& m, const Expr& sample, const Put& put) { put(unshuffled(m, n), sample); }};
}

/// DCT-IV, as a complex transform of length n. With the samples unshuffled, the cosine of place m and result
/// k has the phase pi (4m + 1)(2k + 1) / 4n, and the odd samples change sign.
TrigonometricLine cosines4(std::int64_t n) {
    return {.samples = n,
            .grid = n,
            .isReal = false,
            .load =
                [=](const Expr& m, const Get& get) {
                    return get(unshuffled(m, n)) * (select(2 * m < n, 1.0, -1.0) * turn(m, n));
                },
            .store = [=](const Expr& k, const Expr& bin,
                         const Put& put) { put(k, real(bin * (2 * turn(2 * k + 1, 4 * n)))); }};
}

/// DCT-IV of an even length, as a complex transform of half that length. An even sample and an odd one form
/// one complex number, and each bin gives two results.
TrigonometricLine cosines4OfEvenLength(std::int64_t n) {
    return {.samples = n / 2,
            .grid = n / 2,
            .isReal = false,
            .load =
                [=](const Expr& m, const Get& get) {
                    return complex(get(2 * m), get(n - 1 - 2 * m)) * turn(4 * m + 1, 4 * n);
                },
            .store =
                [=](const Expr& k, const Expr& bin, const Put& put) {
                    const Expr pair = bin * (2 * turn(k, n));
                    put(2 * k, real(pair));
                    put(n - 1 - 2 * k, -imag(pair));
                }};
}

/// How an element is moved and weighted on its way into a transform, or out of it.
struct Change {
    Map move = [](const Expr& index) { return index; };

    /// The weight of an element, by its index in the transform rather than in the array.
    Map weight = [](const Expr&) { return Expr(1.0); };
};

/// Wraps a transform in one change to its samples and one to its results.
TrigonometricLine between(const Change& before, TrigonometricLine line, const Change& after) {
    line.load = [before, load = line.load](const Expr& index, const Get& get) {
        return load(index, [&](const Expr& j) { return get(before.move(j)) * before.weight(j); });
    };
    line.store = [after, store = line.store](const Expr& index, const Expr& value, const Put& put) {
        store(index, value,
              [&](const Expr& k, const Expr& result) { put(after.move(k), result * after.weight(k)); });
    };
    return line;
}

/// Adds the weights at the ends that make a cosine transform orthogonal.
TrigonometricLine weighted(const TrigonometricLine& line, Basis basis, std::int64_t n) {
    const auto at = [](std::int64_t first, std::int64_t second, double weight) {
        return Change{
            .weight = [=](const Expr& j) { return select(j == first || j == second, weight, 1.0); }};
    };
    constexpr double root = std::numbers::sqrt2;
    switch (basis) {
        case Basis::Cosine1: return between(at(0, n - 1, root), line, at(0, n - 1, 1 / root));
        case Basis::Cosine2: return between({}, line, at(0, 0, 1 / root));
        case Basis::Cosine3: return between(at(0, 0, root), line, {});
        default: return line;
    }
}

} // namespace

TrigonometricLine lineOf(Basis basis, std::int64_t length, bool isOrthonormal) {
    const std::int64_t n = length;
    const Change reverse{.move = [=](const Expr& j) { return n - 1 - j; }};
    const Change alternate{.weight = [](const Expr& j) { return select(j % 2 == 0, 1.0, -1.0); }};
    const auto cosines = [&](const TrigonometricLine& line) {
        return isOrthonormal ? weighted(line, basis, n) : line;
    };

    switch (basis) {
        case Basis::Cosine1: return cosines(cosines1(n));
        case Basis::Cosine2: return cosines(cosines2(n));
        case Basis::Cosine3: return cosines(cosines3(n));
        case Basis::Cosine4: return n % 2 == 0 ? cosines4OfEvenLength(n) : cosines4(n);
        case Basis::Sine1: return sines1(n);
        case Basis::Sine2: return between(alternate, lineOf(Basis::Cosine2, n, isOrthonormal), reverse);
        case Basis::Sine3: return between(reverse, lineOf(Basis::Cosine3, n, isOrthonormal), alternate);
        default: return between(reverse, lineOf(Basis::Cosine4, n, isOrthonormal), alternate);
    }
}

} // namespace gpuconv
