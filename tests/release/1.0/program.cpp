// Uses each function of the C++ API. Most of it only has to compile and link.

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>
#include <gpuconv/interop/hip.hpp>
#include <gpuconv/interop/opencl.hpp>

#include <cmath>
#include <iostream>

namespace gc = gpuconv;
using gc::Type;
using Number = std::int64_t;

namespace {

template <class... Types>
void are(const std::type_identity_t<Types>&... /*values*/) {}

gc::Expr functions(const gc::Expr& a) {
    are<gc::Expr, gc::Expr, gc::Expr, gc::Expr>(true, 1, 0.5, std::complex<float>());
    const gc::Expr truth = !(a == 1 || a != 2) && a < 1 && a <= 2 && a > 3 && a >= 4;
    const gc::Expr whole = gc::quotient(a, 2) + a % 3 - gc::floor(a) * gc::min(a, 1) / gc::max(-a, 2);
    const gc::Expr z = gc::complex(gc::real(a), gc::imag(a)) + gc::conj(gc::polar(gc::abs(a), gc::arg(a)));
    const gc::Expr f = gc::sqrt(gc::exp(gc::log(gc::pow(gc::sin(a), gc::cos(gc::atan2(a, gc::norm(z)))))));
    return gc::select(truth, whole, gc::cast(f, Type::Float32));
}

void onSample(const gc::Sample& s) {
    const gc::Array a = gc::Array("a", Type::Float32, {2}).strides({1}).openEnded();
    functions(s.value() + s.channel(0) + s.index(0) + s.extent(0) + s.parameter("p") +
              s.parameter("q", Type::Int32) + s.count("c", 3) + s.read(a) + s.gather(a, {0}) +
              s.gather(a, {0}, true) + s.mean(s.input()) + s.oldOutput());
    s.storeIf(true);
    s.write(a, 1);
    s.write(a, 1, true);
    s.scatter(a, {0}, 1);
    s.scatter(a, {0}, 1, true);
    s.sum(a, 1);
    s.argmax(a, a, 1);
    s.argmax(a, a, 1, gc::ArgmaxOptions().window(0, 2).label(1).running());
}

std::vector<gc::Expr> onBin(const gc::Bin& b) {
    return {b.length(0),        b.harmonic(0),      b.frequency(0), b.frequency(0, Type::Float64),
            b.isDc(),           b.isDc(0),          b.isNyquist(0), b.inputSpectrum(),
            b.inputSpectrum(0), b.kernelSpectrum(), b.value()};
}

template <class Spec>
Spec withCommonSettings(Spec spec) {
    namespace ops = gc::ops;
    const auto report = [](const gc::TuningProgress& p) {
        are<double, int, double, double>(p.done, p.candidates, p.estimatedSeconds, p.bestSeconds);
    };
    spec.axes({0}).transformLength(0, 8).scale(2).generateInput().discardOutput().inPlace();
    spec.inputType(Type::Int8)
        .outputType(Type::Float16)
        .inputStrides({1})
        .outputStrides({1})
        .planarInput()
        .planarOutput();
    spec.effort(gc::Effort::Estimate)
        .effort(gc::Effort::Measure,
                gc::TuningOptions().seconds(1).memoryBytes(1).again().onProgress(report));
    spec.workspaceLimit(1).callerWorkspace().onLoad(onSample).onSpectrum(onBin).onSpectrum(onSample).onStore(
        onSample);
    for (const auto& operation :
         {ops::scale(2), ops::scale("s"), ops::multiply({"a", Type::Float32, {2}}), ops::power(),
          ops::decibels(), ops::decibels(-90), ops::window(0, ops::Window::Hann),
          ops::window(0, ops::Window::FlatTop, ops::Sampling::Symmetric), ops::accumulate()}) {
        spec.onStore(operation).onSpectrum(operation);
    }
    for (const auto& operation :
         {ops::lowPass(0.1), ops::highPass("f"), ops::bandPass(0, 1), ops::gaussian(2), ops::derivative(0),
          ops::derivative(0, 2), ops::shift(0, 0.5), ops::phaseOnly(), ops::phaseOnly(1), ops::wiener(0.1)}) {
        spec.onSpectrum(operation);
    }
    are<gc::Shape, Type>(spec.outputShape(), spec.outputType());
    return spec;
}

gc::ConvolutionSpec convolutionSpec() {
    gc::ConvolutionSpec spec = withCommonSettings(gc::ConvolutionSpec(Type::Float32, {8}));
    for (const auto mode :
         {gc::Mode::Full, gc::Mode::Same, gc::Mode::Valid, gc::Mode::Causal, gc::Mode::Circular}) {
        spec.mode(mode).mode(0, mode);
    }
    using enum gc::Boundary;
    for (const auto boundary : {Zero, Constant, Wrap, Nearest, Reflect, Mirror}) {
        spec.boundary(boundary).boundary(0, boundary);
    }
    spec.lags(gc::Lags::Ascending).lags(0, gc::Lags::Wrapped).lags(gc::Lags::NonNegative);
    spec.constant({1, 2}).origin(0, 1).window(0, 1, 2).correlate().sumSpectra({0}).channelAxis(0).absent(0,
                                                                                                         1);
    spec.matrix(gc::Matrix::Full).matrix(gc::Matrix::Symmetric).matrix(gc::Matrix::Hermitian);
    spec.parity(0, gc::Parity::Even).parity(0, 1, 0, gc::Parity::Odd).prepareInput();
    spec.kernelType(Type::Float64)
        .kernelStrides({1})
        .planarKernel()
        .separateInputs()
        .separateEntries()
        .separateOutputs();
    spec.method(gc::Method::Fft).method(gc::Method::OverlapSave).method(gc::Method::Direct);
    are<gc::Shape>(spec.spectrumShape());
    return spec;
}

void inspect(const gc::PlanInfo& i) {
    are<gc::Method, int, int, Number, Number, Number>(i.method(), i.launches(), i.passes(), i.pieces(),
                                                      i.workspaceBytes(), i.kernelBytes());
    are<std::vector<std::string>, bool, bool, std::string, std::string>(i.fused(), i.isFused(), i.isTuned(),
                                                                        i.describe(), i.source());
}

void convolutions(const gc::Device& device, const gc::Stream& stream, gc::Buffer& b,
                  const gc::ApplyOptions& options) {
    const gc::ConvolutionSpec spec = convolutionSpec();
    gc::PreparedKernel kernel(device, spec);
    kernel.setTaps(b).setTaps(b, stream).setTaps({b, b}).setTaps({b, b}, stream);
    kernel.setSpectrum(b).setSpectrum(b, gc::SpectrumOptions().centred().stream(stream)).getSpectrum(b);

    gc::Convolution conv(kernel, spec);
    conv.setKernel(b)
        .setKernel(b, stream)
        .setKernel({b, b})
        .setKernel({b, b}, stream)
        .setKernel(conv.kernel());
    conv = conv.adjoint();
    conv.apply(b, b, options);
    conv.apply({b, b}, {b, b});
    inspect(conv.info());
    inspect(gc::planFor(gc::listTargets().front(), spec));

    gc::convolve(b, b, b, spec);
    gc::convolve(device, b, b, b, spec);
    are<std::vector<float>>(gc::convolve(b.read<float>(), b.read<float>(), gc::Mode::Same));
    gc::releaseCachedPlans();
}

void transforms(const gc::Device& device, gc::Buffer& b, const gc::ApplyOptions& options) {
    gc::FftSpec spec = withCommonSettings(gc::FftSpec(Type::Float32, {8})).inverse().orthonormal();
    using enum gc::Basis;
    for (const auto basis : {Fourier, Cosine1, Cosine2, Cosine3, Cosine4, Sine1, Sine2, Sine3, Sine4}) {
        spec.basis(basis).basis(0, basis);
    }
    const gc::Fft fft(device, spec);
    fft.apply(b, b);
    fft.apply({b, b}, {b, b}, options);
    inspect(fft.info());
    inspect(gc::planFor("sm_90", spec));
    are<gc::Shape>(spec.inputShape());
}

void signals(const gc::Device& d, const gc::Stream& stream, gc::Buffer& b) {
    using namespace gc::signal;
    constexpr Type t = Type::Float32;
    Fir fir(d, t, b,
            {.channels = 2,
             .interleaved = true,
             .tapsPerChannel = true,
             .decimation = 2,
             .chunk = 8,
             .partitioned = true});
    fir.setTaps(b, stream);
    fir.reset();
    are<Number, Number, Type, std::vector<gc::PlanInfo>>(fir.process(b, b, stream), fir.outputLength(1),
                                                         fir.outputType(), fir.parts());

    const SpectralOptions o{.segment = 8,
                            .overlap = 4,
                            .transformLength = 8,
                            .window = tukeyWindow(8, 0.5),
                            .detrend = Detrend::Linear,
                            .scaling = Scaling::Spectrum,
                            .sampleRate = 2,
                            .oneSided = false,
                            .axis = 0};
    const StftOptions ends{.extension = Extension::Odd, .padded = false, .frameAxis = FrameAxis::BeforeBins};
    for (const Plan& plan :
         {stft(d, t, {8}), stft(d, t, {8}, o, ends), inverseStft(d, t, {8}, o, ends),
          spectrogram(d, t, {8}, o, {.mode = SpectrogramMode::Angle, .frameAxis = FrameAxis::Last}),
          welch(d, t, {8}, o), crossSpectrum(d, t, {8}, o), hilbert(d, t, {8}, {.length = 8, .axis = 0}),
          resample(d, t, {8}, 4, {.window = window(gc::ops::Window::Hamming, 8), .axis = 0}),
          chirpZ(d, t, {8}, {.points = 4, .ratio = 1, .start = 1, .axis = 0}),
          zoomFft(d, t, {8}, 0, 1, {.points = 4, .sampleRate = 2, .endpoint = true, .axis = 0})}) {
        plan.apply(b, b);
        plan.apply(b, b, stream);
        plan.apply(b, b, b, stream);
        are<gc::Shape, Type, std::vector<double>, std::vector<double>, std::vector<gc::PlanInfo>>(
            plan.outputShape(), plan.outputType(), plan.frequencies(), plan.times(), plan.parts());
    }
}

void interop(const gc::View& v) {
    const gc::Device cuda = gc::cuda::device(gc::cuda::NativeContext());
    gc::cuda::nativeStream(gc::cuda::stream(cuda, gc::cuda::nativeStream(cuda)));
    are<gc::View>(gc::cuda::view(cuda, gc::cuda::nativeMemory(v), Type::Float32, 1));
    are<gc::ConstView>(gc::cuda::view(cuda, gc::cuda::nativeMemory(gc::ConstView(v)), Type::Float32, 1));

    const gc::Device hip = gc::hip::device(0);
    gc::hip::nativeStream(gc::hip::stream(hip, gc::hip::nativeStream(hip)));
    are<gc::View>(gc::hip::view(hip, gc::hip::nativeMemory(v), Type::Float32, 1));
    are<gc::ConstView>(gc::hip::view(hip, gc::hip::nativeMemory(gc::ConstView(v)), Type::Float32, 1));

    const gc::Device opencl = gc::opencl::device(gc::opencl::NativeContext(), gc::opencl::NativeDevice());
    gc::opencl::nativeStream(gc::opencl::stream(opencl, gc::opencl::nativeStream(opencl)));
    are<gc::View>(gc::opencl::view(opencl, {.buffer = gc::opencl::nativeMemory(v).buffer, .offset = 1},
                                   Type::Float32, 1));
}

void everything() {
    const gc::BackendInfo backend = gc::listBackends().front();
    const gc::Device device = gc::Device::open(backend.devices.front().id).withLimits("threads=64");
    const gc::DeviceLimits l = device.info().limits;
    are<std::string, std::string, std::string, gc::DeviceKind>(backend.name, backend.whyMissing,
                                                               device.info().name, device.info().kind);
    are<Number, Number, Number, Number, Number, bool>(l.sharedBytes, l.threads, l.registers, l.memoryBytes,
                                                      l.allocationBytes, l.float64);
    const gc::Stream stream(device);
    stream.synchronize();
    device.synchronize();

    std::vector<gc::BFloat16> host(8);
    gc::Buffer b(device, gc::typeOf<gc::Float16>, 8);
    b = gc::Buffer(device, host);
    b.write(gc::ConstView(host.data(), b.type(), b.size()));
    b.read(gc::View(host.data(), b.type(), b.size()));
    const gc::View view = b.subview(1).subview(1, 2).as(Type::UInt8);
    are<bool, Number, std::string_view>(view.isOnHost(), gc::sizeOf(view.type()) * view.size(),
                                        gc::nameOf(Type::Int64));

    const auto options =
        gc::ApplyOptions().stream(stream).workspace(b).batch(1).array("a", b).array("b", host).parameter("p",
                                                                                                         1);
    convolutions(device, stream, b, options);
    transforms(device, b, options);
    signals(device, stream, b);
    interop(view);
    are<int, int, std::string_view>(gc::exportTuning(gc::tuningFile().value_or("")), gc::importTuning("file"),
                                    gc::version());
}

} // namespace

int main(int argc, char** /*argv*/) try {
    if (argc > 100) {
        everything();
    }

    // The tuning file beside this one has a plan for this problem.
    gc::Convolution conv(gc::Device::open(),
                         gc::ConvolutionSpec(Type::Float32, {64, 96}, {96}).mode(gc::Mode::Circular));
    std::vector<float> input(64 * 96);
    std::vector<float> taps(96);
    std::vector<float> output(input.size());
    input[95] = 2;
    taps[3] = 5;
    conv.setKernel(taps).apply(input, output);
    std::cout << conv.info().describe();
    return conv.info().isTuned() && std::abs(output[2] - 10) < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
