// It is compiled and linked, but not run.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/mpi.hpp>

namespace gc = gpuconv;

namespace {

template <class... Types>
void are(const std::type_identity_t<Types>&... /*values*/) {}

void inspect(const gc::DistributionInfo& i) {
    using Number = std::int64_t;
    are<int, gc::Slab, gc::Slab, Number, Number>(i.axis, i.input, i.kernel, i.output.first, i.output.count);
    are<int, int, gc::Transfer, std::string>(i.allToAlls, i.pieces, i.transfer, i.description);
    are<Number, Number, Number>(i.sentBytes, i.deviceBytes, i.stagingBytes);
}

void ranks(const gc::Device& device, gc::Buffer& b) {
    const gc::ConvolutionSpec spec(gc::Type::Float32, {8, 8}, {3, 3});
    gc::DistributionOptions options;
    options.inputCount(8).kernelCount(3).outputCount(10).pieces(2);
    options.transfer(gc::Transfer::Direct).transfer(gc::Transfer::Staged);

    const gc::Stream stream(device);
    gc::mpi::DistributedConvolution conv(MPI_COMM_WORLD, device, spec);
    conv = gc::mpi::DistributedConvolution(MPI_COMM_WORLD, device, spec, options);
    conv.setKernel(b).setKernel(b, stream).setKernel({b, b}).setKernel({b, b}, stream).apply(b, b);
    conv.apply({b, b}, {b, b}, gc::ApplyOptions().stream(stream));
    inspect(conv.info());

    gc::mpi::DistributedFft fft(MPI_COMM_WORLD, device, gc::FftSpec(gc::Type::Float32, {8}));
    fft = gc::mpi::DistributedFft(MPI_COMM_WORLD, device, gc::FftSpec(gc::Type::Float32, {8}), options);
    fft.apply(b, b);
    fft.apply({b, b}, {b, b}, gc::ApplyOptions());
    inspect(fft.info());

    gc::MultiDeviceConvolution spread({device, device}, spec);
    spread.setKernel(b).setKernel({b, b}).apply(b, b);
    spread.apply({b, b}, {b, b}, gc::ApplyOptions());
    are<gc::Slab, gc::Convolution&>(spread.slab(0), spread.part(1));
}

} // namespace

int main() try {
    const gc::Device device = gc::mpi::localDevice(MPI_COMM_WORLD);
    gc::Buffer buffer(device, gc::Type::Float32, 100);
    ranks(device, buffer);
} catch (const std::exception&) {
    return 1;
}
