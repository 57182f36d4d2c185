#include "cuda/cufftdx.hpp"

#include "cuda/runtime.hpp"

#include <cufftdx.hpp>

#include <algorithm>

namespace gpuconv::bench {

namespace {

namespace dx = cufftdx;

enum class Mode {
    Complex,
    Folded, ///< Real samples, through a complex transform of half the length.
    Packed, ///< The same, with the Nyquist bin in the imaginary part of bin 0.
    Paired, ///< Two real items as the parts of a complex one, which a real kernel does not mix.
};

/// `each` is the number of complex elements of a thread.
template <class Real, unsigned length, Mode mode, unsigned each>
struct Convolution {
    static constexpr bool isFolded = mode == Mode::Folded || mode == Mode::Packed;
    static constexpr unsigned points = isFolded ? length / 2 : length;

    template <dx::fft_direction direction>
    static auto describe() {
        const auto common = dx::Block() + dx::Size<length>() + dx::Precision<Real>() +
                            dx::Direction<direction>() + dx::SM<10 * GPUCONV_CUFFTDX_ARCHITECTURE>();
        if constexpr (isFolded) {
            constexpr auto type =
                direction == dx::fft_direction::forward ? dx::fft_type::r2c : dx::fft_type::c2r;
            constexpr auto layout =
                mode == Mode::Packed ? dx::complex_layout::packed : dx::complex_layout::natural;
            return common + dx::Type<type>() + dx::RealFFTOptions<layout, dx::real_mode::folded>() +
                   dx::ElementsPerThread<2 * each>();
        } else {
            return common + dx::Type<dx::fft_type::c2c>() + dx::ElementsPerThread<each>();
        }
    }

    using Bare = decltype(describe<dx::fft_direction::forward>());
    using PerBlock = dx::FFTsPerBlock<Bare::suggested_ffts_per_block>;
    using Forward = decltype(Bare() + PerBlock());
    using Inverse = decltype(describe<dx::fft_direction::inverse>() + PerBlock());
    using Complex = typename Forward::value_type;

    static constexpr unsigned stride = Forward::stride;
    static constexpr unsigned storage = std::max(Forward::storage_size, Inverse::storage_size);
    static_assert(stride * each == points && Inverse::stride == stride);
    static_assert(Forward::input_ept == each && Inverse::output_ept == each);

    /// Paired transforms take an item each from the two halves of the batch.
    static __host__ __device__ unsigned transforms(unsigned batch) {
        return mode == Mode::Paired ? (batch + 1) / 2 : batch;
    }

    static __device__ Complex times(Complex a, const Complex* __restrict__ spectrum, unsigned bin) {
        if (mode == Mode::Packed && bin == 0) {
            return {a.x * spectrum[0].x, a.y * spectrum[length / 2].x};
        }
        const bool isMirrored = mode == Mode::Paired && bin >= length / 2;
        Complex b = spectrum[isMirrored ? length - bin : bin];
        b.y = isMirrored ? -b.y : b.y;
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};
    }

    static __device__ void run(const void* input, const void* spectrum, void* output, unsigned batch,
                               void* shared) {
        // Threads beyond the batch repeat its last item, since all must reach the barriers.
        const unsigned item = min(blockIdx.x * Forward::ffts_per_block + threadIdx.y, transforms(batch) - 1);
        const unsigned first = item * points + threadIdx.x;
        const unsigned second = (item + batch / 2) * points + threadIdx.x;

        Complex data[storage];
#pragma unroll
        for (unsigned i = 0; i < each; ++i) {
            const auto* reals = static_cast<const Real*>(input);
            data[i] = mode == Mode::Paired
                          ? Complex{(reals + first)[i * stride], (reals + second)[i * stride]}
                          : (static_cast<const Complex*>(input) + first)[i * stride];
        }

        Forward().execute(data, shared);
        __builtin_assume(threadIdx.x < stride);
#pragma unroll
        for (unsigned i = 0; i < Forward::output_ept; ++i) {
            if (const unsigned bin = i * stride + threadIdx.x; bin < Forward::output_length) {
                data[i] = times(data[i], static_cast<const Complex*>(spectrum), bin);
            }
        }
        Inverse().execute(data, shared);

#pragma unroll
        for (unsigned i = 0; i < each; ++i) {
            if constexpr (mode == Mode::Paired) {
                (static_cast<Real*>(output) + first)[i * stride] = data[i].x;
                (static_cast<Real*>(output) + second)[i * stride] = data[i].y;
            } else {
                (static_cast<Complex*>(output) + first)[i * stride] = data[i];
            }
        }
    }
};

template <class Plan>
__global__ void __launch_bounds__(Plan::Forward::max_threads_per_block)
    convolveKernel(const void* __restrict__ input, const void* __restrict__ spectrum,
                   void* __restrict__ output, unsigned batch) {
    extern __shared__ __align__(16) unsigned char shared[];
    Plan::run(input, spectrum, output, batch, shared);
}

template <class Plan>
void launch(const void* input, const void* spectrum, void* output, unsigned batch) {
    using Forward = typename Plan::Forward;
    constexpr unsigned sharedBytes = std::max(Forward::shared_memory_size, Plan::Inverse::shared_memory_size);
    static const cudaError_t granted =
        cudaFuncSetAttribute(convolveKernel<Plan>, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes);
    check(granted, "grant shared memory");

    const unsigned blocks = (Plan::transforms(batch) + Forward::ffts_per_block - 1) / Forward::ffts_per_block;
    convolveKernel<Plan><<<blocks, Forward::block_dim, sharedBytes>>>(input, spectrum, output, batch);
    check(cudaGetLastError(), "launch cuFFTDx's kernel");
}

template <class Real, unsigned length, Mode mode, unsigned... each>
void add(std::vector<CufftdxKernel>& kernels) {
    constexpr const char* names[] = {"complex-", "folded-", "packed-", "paired-"};
    (kernels.push_back({names[static_cast<int>(mode)] + std::to_string(each), std::is_same_v<Real, double>,
                        mode == Mode::Complex, length, GPUCONV_CUFFTDX_ARCHITECTURE,
                        launch<Convolution<Real, length, mode, each>>}),
     ...);
}

} // namespace

/// Each list starts with the count that cuFFTDx suggests for sm_90.
std::vector<CufftdxKernel> cufftdxKernels() {
    std::vector<CufftdxKernel> kernels;
    add<float, 256, Mode::Complex, 16, 8, 32>(kernels);
    add<float, 4096, Mode::Complex, 16, 8, 32>(kernels);
    add<float, 16384, Mode::Complex, 32, 16>(kernels);
    add<float, 4096, Mode::Folded, 16>(kernels);
    add<float, 4096, Mode::Packed, 16, 8, 32>(kernels);
    add<float, 4096, Mode::Paired, 16, 32>(kernels);
    add<float, 16384, Mode::Folded, 32>(kernels);
    add<float, 16384, Mode::Packed, 32, 16>(kernels);
    add<float, 16384, Mode::Paired, 32, 16>(kernels);
    add<double, 4096, Mode::Complex, 8, 16>(kernels);
    return kernels;
}

} // namespace gpuconv::bench
