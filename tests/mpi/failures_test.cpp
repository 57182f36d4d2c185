#include "mpi/slabs.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

namespace gpuconv::test {
namespace {

bool isLast() {
    return ownRank() == worldSize() - 1;
}

ConvolutionSpec grid(std::int64_t rows = 12) {
    return ConvolutionSpec(Type::Float32, {rows, 10}, {12, 10}).mode(Mode::Circular);
}

/// Every rank gets an error with these words, and with the very message of rank 0.
void checkAllFail(const std::function<void()>& call, ErrorCode code, const std::string& words) {
    INFO("expected: " << words);
    const Error error = errorOf(call).value_or(Error(ErrorCode::FileFailed, "nothing was thrown"));
    checkFails([&] { throw Error(error); }, code, words);

    std::string ofFirst = error.what();
    ofFirst.resize(1000);
    MPI_Bcast(ofFirst.data(), static_cast<int>(ofFirst.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    CHECK(ofFirst.substr(0, ofFirst.find('\0')) == error.what());
}

void checkPlanFails(const ConvolutionSpec& spec, const DistributionOptions& options, const std::string& words,
                    ErrorCode code = invalid, const Device& device = testDevice()) {
    checkAllFail([&] { const mpi::DistributedConvolution plan(MPI_COMM_WORLD, device, spec, options); }, code,
                 words);
}

Operation<Sample> times(double factor) {
    return [factor](const Sample& s) { return s.value() * factor; };
}

} // namespace

TEST_CASE("Specs that disagree raise one error on all ranks", "[failures]") {
    if (worldSize() == 1) {
        return;
    }
    const std::string last = fmt::format("on rank {}: the specs disagree: here ", worldSize() - 1);
    checkPlanFails(grid(isLast() ? 13 : 12), {},
                   last + "the input is float32 of shape [13, 10], but on rank 0");
    checkPlanFails(grid().scale(isLast() ? 2 : 1), {}, last + "the scale is 2");
    checkPlanFails(grid().mode(1, isLast() ? Mode::Causal : Mode::Circular), {}, last + "axis 1");
    checkPlanFails(isLast() ? grid().correlate() : grid(), {},
                   last + "the plan is a convolution that correlates");
    checkPlanFails(grid().onStore(times(isLast() ? 2 : 3)), {}, last + "the store is");
    checkPlanFails(grid(), DistributionOptions().pieces(isLast() ? 2 : 3), last + "the pieces are 2");
    checkPlanFails(grid(), isLast() ? DistributionOptions() : DistributionOptions().inputCount(1),
                   "sets no inputCount");
    checkAllFail(
        [] {
            isLast()
                ? void(mpi::DistributedFft(MPI_COMM_WORLD, testDevice(), FftSpec(Type::Float32, {12, 10})))
                : void(mpi::DistributedConvolution(MPI_COMM_WORLD, testDevice(), grid()));
        },
        invalid, last + "the plan is a forward transform");
}

TEST_CASE("A plan that fails on one rank fails on all", "[failures]") {
    const std::string last = fmt::format("on rank {}: ", worldSize() - 1);
    checkPlanFails(grid(isLast() ? -1 : 12), {}, last);
    checkPlanFails(isLast() ? grid().outputStrides({10, 0}) : grid(), {}, last + "the output's strides");
    checkPlanFails(grid(), {}, last + "its share of the plan needs", ErrorCode::LimitExceeded,
                   testDevice().withLimits(isLast() ? "memory=40" : ""));
    checkPlanFails(grid().onLoad([](const Sample& s) {
        return isLast() ? throw std::logic_error("no data") : s.value();
    }),
                   {}, last + "no data");
    checkPlanFails(grid(), DistributionOptions().inputCount(isLast() ? -1 : 1),
                   last + "a slab's count is -1");
    checkPlanFails(grid(), DistributionOptions().kernelCount(1),
                   fmt::format("the kernel's slabs add up to {}, but its extent", worldSize()));
    checkPlanFails(grid(), DistributionOptions().pieces(0), "the pieces are 0");
    checkPlanFails(grid(), DistributionOptions().transfer(Transfer::Direct), "a direct transfer needs",
                   ErrorCode::Unsupported, Device::open("reference"));
    checkFails([] { const mpi::DistributedConvolution plan(MPI_COMM_NULL, testDevice(), grid()); }, invalid,
               "the communicator is null");
}

TEST_CASE("A grid far too large for the ranks is refused with the numbers", "[failures]") {
    for (const Shape& shape : {Shape{8192, 8192, 4096}, Shape{std::int64_t{1} << 37}}) {
        const auto spec = ConvolutionSpec(Type::Float32, shape, shape).mode(Mode::Circular);
        checkPlanFails(spec, {}, "Use more ranks", ErrorCode::LimitExceeded);
    }
}

TEST_CASE("What a distributed plan cannot do is refused by name", "[failures]") {
    constexpr ErrorCode unsupported = ErrorCode::Unsupported;
    checkPlanFails(grid().prepareInput(), {}, "prepareInput", unsupported);
    checkPlanFails(grid().callerWorkspace(), {}, "callerWorkspace", unsupported);
    checkPlanFails(grid().workspaceLimit(1 << 20), {}, "workspaceLimit", unsupported);
    checkPlanFails(grid().onLoad([](const Sample& s) { return s.mean(s.value()); }), {}, "mean", unsupported);
    checkPlanFails(grid().onStore([](const Sample& s) { s.sum({"total", Type::Float32, {1}}, s.value()); }),
                   {}, "all 12 indices of axis 0", unsupported);
    checkPlanFails(
        grid().onSpectrum([](const Bin& b) { b.write({"bins", Type::ComplexFloat32, {12, 6}}, b.value()); }),
        {}, "onSpectrum", unsupported);
    checkPlanFails(grid().onLoad([](const Sample& s) { return s.read({"gate", Type::Float32, {3, 10}}); }),
                   {}, "it must be 1 or all 12");
    checkAllFail(
        [] {
            const mpi::DistributedFft plan(MPI_COMM_WORLD, testDevice(),
                                           FftSpec(Type::Float32, {8, 8}).basis(Basis::Cosine2));
        },
        unsupported, "cosines");
    if (worldSize() > 1) {
        checkPlanFails(grid().onStore([](const Sample& s) { return s.input(); }),
                       DistributionOptions().outputCount(isLast() ? 12 : 0), "need the same slabs");
        checkPlanFails(grid()
                           .mode(0, Mode::Same)
                           .boundary(0, Boundary::Constant)
                           .constant(1)
                           .transformLength(0, 32)
                           .onSpectrum(times(2)),
                       {}, "constant boundary of axis 0", unsupported);
    }
}

TEST_CASE("The strides of an empty slab mean nothing", "[failures]") {
    const std::int64_t rows = isLast() ? 12 : 0;
    const Strides strides{rows * 10, 10, 1};
    const Array copy = Array("copy", Type::Float32, {2, 12, 10}).strides(strides);
    const auto spec = ConvolutionSpec(Type::Float32, {2, 12, 10}, {3, 3})
                          .mode(Mode::Same)
                          .outputStrides(strides)
                          .onStore([&](const Sample& s) { s.write(copy, s.value()); });
    CHECK_NOTHROW(mpi::DistributedConvolution(MPI_COMM_WORLD, testDevice(), spec,
                                              DistributionOptions().inputCount(rows)));
}

TEST_CASE("A call that is wrong on one rank fails on all, and leaves the plan usable", "[failures]") {
    mpi::DistributedConvolution plan(MPI_COMM_WORLD, testDevice(), grid());
    const std::int64_t size = plan.info().input.count * 10;
    const std::vector<float> input = randomFloats(size, ownRank());
    std::vector<float> impulse(size);
    impulse.front() = ownRank() == 0 ? 1 : 0;
    std::vector<float> output(size, 7);
    const std::int64_t missing = isLast() ? 1 : 0;

    checkAllFail([&] { plan.apply(input, output); }, ErrorCode::InvalidState, "call setKernel first");
    checkAllFail([&] { plan.setKernel(ConstView(impulse).subview(missing)); }, invalid, "the kernel has");
    plan.setKernel(impulse);
    checkAllFail([&] { plan.apply(input, View(output).subview(missing)); }, invalid, "the output has");
    checkAllFail([&] { plan.apply(input, output, isLast() ? ApplyOptions().batch(1) : ApplyOptions()); },
                 ErrorCode::Unsupported, "no batch");
    CHECK(output == std::vector<float>(size, 7));

    const Stream stream(testDevice());
    plan.setKernel(impulse, stream).apply(input, output, ApplyOptions().stream(stream));
    CHECK(relativeDistance(output, input) < 1e-6);
}

} // namespace gpuconv::test
