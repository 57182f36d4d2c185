#include "cuda/kernels.hpp"

#include "cuda/runtime.hpp"
#include "tensor.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace gpuconv::bench {

namespace {

constexpr unsigned blockThreads = 256;
constexpr unsigned packBytes = 16;
constexpr unsigned packWords = packBytes / 4;
constexpr int maxRank = 3;
constexpr unsigned outside = ~0U;

struct Axes {
    unsigned at[maxRank];
};

/// An `Array` as a kernel takes it.
struct View {
    void* data;
    bool isDouble;
    bool isComplex;
    Axes extents;
    unsigned size;
};

/// Aligned from the right, with `filler` on the missing axes.
Axes axesOf(const std::vector<std::int64_t>& values, unsigned filler) {
    Axes axes{{filler, filler, filler}};
    std::copy(values.begin(), values.end(), axes.at + maxRank - values.size());
    return axes;
}

unsigned volumeOf(const Axes& extents) {
    return extents.at[0] * extents.at[1] * extents.at[2];
}

View viewOf(const Array& array) {
    const Axes extents = axesOf(array.extents, 1);
    return {array.data, array.isDouble, array.isComplex, extents,
            static_cast<unsigned>(array.items) * volumeOf(extents)};
}

/// The extents with the last one counted in words of 4 bytes.
Axes wordsOf(const Array& array) {
    Axes extents = axesOf(array.extents, 1);
    extents.at[2] *= (array.isDouble ? 2 : 1) * (array.isComplex ? 2 : 1);
    return extents;
}

/// Those extents with the last one counted in packs, of which the last may be partly filled.
Axes packsOf(Axes words) {
    words.at[2] = (words.at[2] + packWords - 1) / packWords;
    return words;
}

unsigned blocksFor(unsigned threads) {
    return (threads + blockThreads - 1) / blockThreads;
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), unsigned blocks, Arguments... arguments) {
    kernel<<<blocks, blockThreads>>>(arguments...);
    check(cudaGetLastError(), "launch a kernel of the benchmark");
}

__device__ unsigned threadIndex() {
    return blockIdx.x * blockThreads + threadIdx.x;
}

__device__ double loadScalar(const View& view, unsigned index) {
    return view.isDouble ? static_cast<const double*>(view.data)[index]
                         : static_cast<const float*>(view.data)[index];
}

__device__ void storeScalar(const View& view, unsigned index, double value) {
    if (view.isDouble) {
        static_cast<double*>(view.data)[index] = value;
    } else {
        static_cast<float*>(view.data)[index] = static_cast<float>(value);
    }
}

__device__ double2 load(const View& view, unsigned index) {
    if (view.isComplex) {
        return {loadScalar(view, 2 * index), loadScalar(view, 2 * index + 1)};
    }
    return {loadScalar(view, index), 0};
}

__device__ void store(const View& view, unsigned index, double2 value) {
    if (view.isComplex) {
        storeScalar(view, 2 * index, value.x);
        storeScalar(view, 2 * index + 1, value.y);
    } else {
        storeScalar(view, index, value.x);
    }
}

/// Where element `index` of a batch with extents `own`, shifted cyclically, lies in one with extents `other`.
__device__ unsigned relocate(unsigned index, const Axes& own, const Axes& other, const Axes& shifts = {}) {
    unsigned result = 0;
    unsigned stride = 1;
#pragma unroll
    for (int axis = maxRank - 1; axis >= 0; --axis) {
        unsigned place = index % own.at[axis] + shifts.at[axis];
        if (place >= own.at[axis]) {
            place -= own.at[axis];
        }
        if (place >= other.at[axis]) {
            return outside;
        }
        result += place * stride;
        stride *= other.at[axis];
        index /= own.at[axis];
    }
    return result + index * stride;
}

__global__ void fillKernel(View view, unsigned scalars, Operand operand) {
    const unsigned index = threadIndex();
    if (index < scalars) {
        storeScalar(view, index, randomScalar(operand, index, view.isDouble ? DBL_MANT_DIG : FLT_MANT_DIG));
    }
}

__global__ void resampleKernel(View from, View to, double scale, Axes shifts) {
    const unsigned index = threadIndex();
    if (index < to.size) {
        const unsigned source = relocate(index, to.extents, from.extents, shifts);
        const double2 value = source == outside ? double2{0, 0} : load(from, source);
        store(to, index, {scale * value.x, scale * value.y});
    }
}

__global__ void directSumKernel(View input, View taps, Axes origin, View output) {
    const unsigned index = threadIndex();
    if (index >= output.size) {
        return;
    }

    // Tap j meets sample reach - j, which exists for j in [first, end).
    const Axes& n = input.extents;
    Axes reach, first, end;
    unsigned item = index;
#pragma unroll
    for (int axis = maxRank - 1; axis >= 0; --axis) {
        reach.at[axis] = item % n.at[axis] + origin.at[axis];
        first.at[axis] = reach.at[axis] < n.at[axis] ? 0 : reach.at[axis] - n.at[axis] + 1;
        end.at[axis] = min(taps.extents.at[axis], reach.at[axis] + 1);
        item /= n.at[axis];
    }

    double sum = 0;
    for (unsigned z = first.at[0]; z < end.at[0]; ++z) {
        for (unsigned y = first.at[1]; y < end.at[1]; ++y) {
            const unsigned tapRow = (z * taps.extents.at[1] + y) * taps.extents.at[2];
            const unsigned inputRow =
                ((item * n.at[0] + reach.at[0] - z) * n.at[1] + reach.at[1] - y) * n.at[2];
            for (unsigned x = first.at[2]; x < end.at[2]; ++x) {
                sum += loadScalar(taps, tapRow + x) * loadScalar(input, inputRow + reach.at[2] - x);
            }
        }
    }
    store(output, index, {sum, 0});
}

struct Energies {
    double error;
    double signal;
};

__global__ void energyKernel(View actual, View expected, Energies* total) {
    Energies sum{0, 0};
    for (unsigned index = threadIndex(); index < actual.size; index += gridDim.x * blockThreads) {
        const double2 a = load(actual, index);
        const double2 e = load(expected, relocate(index, actual.extents, expected.extents));
        sum.error += (a.x - e.x) * (a.x - e.x) + (a.y - e.y) * (a.y - e.y);
        sum.signal += e.x * e.x + e.y * e.y;
    }
    atomicAdd(&total->error, sum.error);
    atomicAdd(&total->signal, sum.signal);
}

template <class Complex, unsigned lanes = packBytes / sizeof(Complex)>
struct alignas(lanes * sizeof(Complex)) Pack {
    static constexpr unsigned width = lanes;

    Complex at[width];
};

/// The packs are split into equal slabs, and neighbouring blocks take the same place in different slabs.
template <class Complex, unsigned width>
__global__ void multiplyKernel(const Pack<Complex, width>* many, const Complex* __restrict__ one,
                               Pack<Complex, width>* product, unsigned period, unsigned slabs,
                               unsigned slabPacks) {
    const unsigned place = blockIdx.x / slabs * blockThreads + threadIdx.x;
    if (place >= slabPacks) {
        return;
    }
    const unsigned index = blockIdx.x % slabs * slabPacks + place;

    // With an odd period, a pack can straddle two items.
    Pack<Complex, width> pack = many[index];
    unsigned bin = place * width % period;
#pragma unroll
    for (unsigned lane = 0; lane < width; ++lane) {
        const Complex a = pack.at[lane];
        const Complex b = one[bin];
        pack.at[lane] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
        bin = bin + 1 == period ? 0 : bin + 1;
    }
    product[index] = pack;
}

template <class Complex, unsigned width>
void multiplyInSlabs(const View& many, const void* one, void* product, unsigned slabs) {
    const unsigned slabPacks = (many.size / slabs + width - 1) / width;
    launch(multiplyKernel<Complex, width>, slabs * blocksFor(slabPacks),
           static_cast<const Pack<Complex, width>*>(many.data), static_cast<const Complex*>(one),
           static_cast<Pack<Complex, width>*>(product), volumeOf(many.extents), slabs, slabPacks);
}

template <class Complex>
void multiplyAs(const Array& many, const void* one, void* product) {
    constexpr unsigned width = Pack<Complex>::width;
    const View view = viewOf(many);
    const unsigned period = volumeOf(view.extents);

    // A factor too large to stay in L2 is read from memory once if all items take each part of it together.
    constexpr std::size_t cachedBytes = 8 << 20;
    const unsigned slabs = period * sizeof(Complex) > cachedBytes ? static_cast<unsigned>(many.items) : 1;
    if (slabs == 1 || period % width == 0) {
        multiplyInSlabs<Complex, width>(view, one, product, slabs);
    } else {
        multiplyInSlabs<Complex, 1>(view, one, product, slabs);
    }
}

/// A thread reads its nine packs before it writes any.
template <class Complex>
__global__ void tensorKernel(const Pack<Complex>* vector, const Pack<Complex>* __restrict__ tensor,
                             Pack<Complex>* product, unsigned itemPacks) {
    const unsigned place = threadIndex();
    if (place >= itemPacks) {
        return;
    }

    Pack<Complex> channels[3];
    Pack<Complex> entries[6];
#pragma unroll
    for (int channel = 0; channel < 3; ++channel) {
        channels[channel] = vector[channel * itemPacks + place];
    }
#pragma unroll
    for (int entry = 0; entry < 6; ++entry) {
        entries[entry] = tensor[entry * itemPacks + place];
    }

#pragma unroll
    for (int row = 0; row < 3; ++row) {
        Pack<Complex> sum{};
#pragma unroll
        for (int column = 0; column < 3; ++column) {
#pragma unroll
            for (unsigned lane = 0; lane < Pack<Complex>::width; ++lane) {
                const Complex a = channels[column].at[lane];
                const Complex b = entries[tensorEntry(row, column)].at[lane];
                sum.at[lane].x += a.x * b.x - a.y * b.y;
                sum.at[lane].y += a.x * b.y + a.y * b.x;
            }
        }
        product[row * itemPacks + place] = sum;
    }
}

template <class Complex>
void multiplyByTensorAs(const Array& vector, const void* tensor, void* product) {
    const unsigned bins = volumeOf(viewOf(vector).extents);
    if (bins % Pack<Complex>::width != 0) {
        throw std::runtime_error("a channel's spectrum is no multiple of 16 bytes");
    }
    const unsigned itemPacks = bins / Pack<Complex>::width;
    launch(tensorKernel<Complex>, blocksFor(itemPacks), static_cast<const Pack<Complex>*>(vector.data),
           static_cast<const Pack<Complex>*>(tensor), static_cast<Pack<Complex>*>(product), itemPacks);
}

/// The thread index counts the packs of the smaller array.
template <bool crops>
__global__ void cornerKernel(const uint4* __restrict__ from, uint4* __restrict__ to, Axes small, Axes large,
                             unsigned packs) {
    const unsigned index = threadIndex();
    if (index < packs) {
        const unsigned inLarge = relocate(index, small, large);
        to[crops ? index : inLarge] = from[crops ? inLarge : index];
    }
}

/// For rows that are no whole packs: a thread gathers words, and stores a pack. It may store zeros.
__global__ void raggedPadKernel(const unsigned* __restrict__ from, uint4* __restrict__ to, unsigned rowWords,
                                Axes small, Axes large, unsigned packs) {
    const unsigned index = threadIndex();
    if (index < packs) {
        const unsigned first = index % small.at[2] * packWords;
        const unsigned* row = from + index / small.at[2] * rowWords;
        const auto word = [&](unsigned lane) { return first + lane < rowWords ? row[first + lane] : 0; };
        to[relocate(index, small, large)] = make_uint4(word(0), word(1), word(2), word(3));
    }
}

/// Here the extents count words, and a pack can straddle two rows.
__global__ void raggedCropKernel(const unsigned* __restrict__ from, uint4* __restrict__ to, Axes small,
                                 Axes large, unsigned words) {
    const unsigned first = threadIndex() * packWords;
    if (first >= words) {
        return;
    }
    const bool straddles = first % small.at[2] + packWords > small.at[2];
    const unsigned start = relocate(first, small, large);
    const auto word = [&](unsigned lane) {
        return from[straddles ? relocate(min(first + lane, words - 1), small, large) : start + lane];
    };
    to[threadIndex()] = make_uint4(word(0), word(1), word(2), word(3));
}

__global__ void emptyKernel() {}

} // namespace

void fillRandom(const Array& array, Operand operand) {
    const View view = viewOf(array);
    const unsigned scalars = view.size * (array.isComplex ? 2 : 1);
    launch(fillKernel, blocksFor(scalars), view, scalars, operand);
}

void resample(const Array& from, const Array& to, double scale, const std::vector<std::int64_t>& shifts) {
    launch(resampleKernel, blocksFor(viewOf(to).size), viewOf(from), viewOf(to), scale, axesOf(shifts, 0));
}

double relativeError(const Array& actual, const Array& expected) {
    const DeviceMemory total = allocate(sizeof(Energies));
    check(cudaMemset(total.get(), 0, sizeof(Energies)), "clear a sum");

    // Few enough threads that their atomic additions cost little.
    constexpr unsigned blocks = 1024;
    launch(energyKernel, blocks, viewOf(actual), viewOf(expected), static_cast<Energies*>(total.get()));

    Energies energies{};
    check(cudaMemcpy(&energies, total.get(), sizeof energies, cudaMemcpyDeviceToHost), "compare a result");
    return std::sqrt(energies.error / energies.signal);
}

void multiply(const Array& many, const void* one, void* product) {
    if (many.isDouble) {
        multiplyAs<double2>(many, one, product);
    } else {
        multiplyAs<float2>(many, one, product);
    }
}

void multiplyByTensor(const Array& vector, const void* tensor, void* product) {
    if (vector.isDouble) {
        multiplyByTensorAs<double2>(vector, tensor, product);
    } else {
        multiplyByTensorAs<float2>(vector, tensor, product);
    }
}

void sumDirectly(const Array& input, const Array& taps, const std::vector<std::int64_t>& origin,
                 const Array& output) {
    launch(directSumKernel, blocksFor(viewOf(output).size), viewOf(input), viewOf(taps), axesOf(origin, 0),
           viewOf(output));
}

void copyCorner(const Array& from, const Array& to) {
    const bool crops = viewOf(to).size < viewOf(from).size;
    const Axes small = wordsOf(crops ? to : from);
    const Axes large = wordsOf(crops ? from : to);
    if (large.at[2] % packWords != 0) {
        throw std::runtime_error("a padded row is no multiple of 16 bytes");
    }

    const auto items = static_cast<unsigned>(to.items);
    const unsigned packs = items * volumeOf(packsOf(small));
    const auto* source = static_cast<const unsigned*>(from.data);
    auto* target = static_cast<uint4*>(to.data);
    if (small.at[2] % packWords == 0) {
        launch(crops ? cornerKernel<true> : cornerKernel<false>, blocksFor(packs),
               static_cast<const uint4*>(from.data), target, packsOf(small), packsOf(large), packs);
    } else if (crops) {
        const unsigned words = items * volumeOf(small);
        launch(raggedCropKernel, blocksFor((words + packWords - 1) / packWords), source, target, small, large,
               words);
    } else {
        launch(raggedPadKernel, blocksFor(packs), source, target, small.at[2], packsOf(small), packsOf(large),
               packs);
    }
}

const void* emptyKernelSymbol() {
    return reinterpret_cast<const void*>(emptyKernel);
}

} // namespace gpuconv::bench
