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

/// The extents with the last one counted in packs.
Axes packsOf(const Array& array) {
    const unsigned elementBytes = (array.isDouble ? 8 : 4) * (array.isComplex ? 2 : 1);
    Axes extents = axesOf(array.extents, 1);
    if (extents.at[2] * elementBytes % packBytes != 0) {
        throw std::runtime_error("a row to pad or crop is no multiple of 16 bytes");
    }
    extents.at[2] = extents.at[2] * elementBytes / packBytes;
    return extents;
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

template <class Complex>
struct alignas(packBytes) Pack {
    static constexpr unsigned width = packBytes / sizeof(Complex);

    Complex at[width];
};

/// The packs are split into equal slabs, and neighbouring blocks take the same place in different slabs.
template <class Complex>
__global__ void multiplyKernel(const Pack<Complex>* many, const Complex* __restrict__ one,
                               Pack<Complex>* product, unsigned period, unsigned slabs, unsigned slabPacks) {
    const unsigned place = blockIdx.x / slabs * blockThreads + threadIdx.x;
    if (place >= slabPacks) {
        return;
    }
    const unsigned index = blockIdx.x % slabs * slabPacks + place;

    // With an odd period, a pack can straddle two items.
    Pack<Complex> pack = many[index];
    unsigned bin = place * Pack<Complex>::width % period;
#pragma unroll
    for (unsigned lane = 0; lane < Pack<Complex>::width; ++lane) {
        const Complex a = pack.at[lane];
        const Complex b = one[bin];
        pack.at[lane] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
        bin = bin + 1 == period ? 0 : bin + 1;
    }
    product[index] = pack;
}

template <class Complex>
void multiplyAs(const Array& many, const void* one, void* product) {
    constexpr unsigned width = Pack<Complex>::width;
    const View view = viewOf(many);
    const unsigned period = volumeOf(view.extents);

    // A factor too large to stay in L2 is read from memory once if all items take each part of it together.
    constexpr std::size_t cachedBytes = 8 << 20;
    const bool interleave = period * sizeof(Complex) > cachedBytes && period % width == 0;
    const unsigned slabs = interleave ? static_cast<unsigned>(many.items) : 1;
    const unsigned slabPacks = (view.size / slabs + width - 1) / width;

    launch(multiplyKernel<Complex>, slabs * blocksFor(slabPacks),
           static_cast<const Pack<Complex>*>(many.data), static_cast<const Complex*>(one),
           static_cast<Pack<Complex>*>(product), period, slabs, slabPacks);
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
    const Axes small = packsOf(crops ? to : from);
    const Axes large = packsOf(crops ? from : to);
    const unsigned packs = static_cast<unsigned>(to.items) * volumeOf(small);
    launch(crops ? cornerKernel<true> : cornerKernel<false>, blocksFor(packs),
           static_cast<const uint4*>(from.data), static_cast<uint4*>(to.data), small, large, packs);
}

} // namespace gpuconv::bench
