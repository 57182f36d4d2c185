#include "support/trial.hpp"

#include "support/catch.hpp"
#include "support/strided_array.hpp"
#include "support/test_device.hpp"

#include <fmt/ranges.h>

#include <atomic>
#include <cstdlib>
#include <numeric>
#include <thread>

namespace gpuconv::test {
namespace {

bool isFloat(Type type) {
    return type == Type::Float32 || type == Type::ComplexFloat32;
}

std::vector<bool> convolvedAxes(const Trial& trial, int rank) {
    std::vector<bool> convolved(rank);
    for (const int axis : trial.axes) {
        convolved[(axis + rank) % rank] = true;
    }
    if (trial.axes.empty()) {
        std::fill_n(convolved.rbegin(), trial.kernel.size(), true);
    }
    return convolved;
}

/// Runs `use` on a view of the array where the trial wants it, and brings the memory back.
void withView(const Trial& trial, const Device& device, StridedArray& array,
              const std::function<void(const View&)>& use) {
    if (trial.onHost) {
        use(array.memory().subview(trial.offset));
        return;
    }
    Buffer buffer(device, array.memory());
    use(buffer.subview(trial.offset));
    buffer.read(array.memory());
}

double relativeError(const ExactArray& result, const Expected& expected, double scale) {
    long double squares = 0;
    for (std::size_t i = 0; i < result.values.size(); ++i) {
        squares += std::norm(result.values[i] / static_cast<long double>(scale) - expected.output.values[i]);
    }
    return static_cast<double>(std::sqrt(squares / static_cast<long double>(result.values.size())) /
                               expected.rms);
}

long environmentNumber(const char* name, long otherwise) {
    const char* const text = std::getenv(name);
    return text == nullptr ? otherwise : std::stol(text);
}

/// The trials that this run takes: always the same ones, and never none.
std::vector<std::size_t> pickedTrials(std::size_t count) {
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    std::ranges::shuffle(all, std::mt19937(count));

    std::vector<std::size_t> picked;
    const std::size_t parts = environmentNumber("GPUCONV_TEST_PARTS", 1);
    for (std::size_t i = environmentNumber("GPUCONV_TEST_PART", 0) % count; i < count; i += parts) {
        picked.push_back(all[i]);
    }
    return picked;
}

} // namespace

ConvolutionSpec Trial::spec() const {
    ConvolutionSpec spec(type, input, kernel);
    spec.mode(mode).scale(scale).inputType(inputType.value_or(type)).kernelType(kernelType.value_or(type));
    if (outputType) {
        spec.outputType(*outputType);
    }
    if (!axes.empty()) {
        spec.axes(axes);
    }
    if (!inputStrides.empty()) {
        spec.inputStrides(inputStrides);
    }
    if (!kernelStrides.empty()) {
        spec.kernelStrides(kernelStrides);
    }
    if (!outputStrides.empty()) {
        spec.outputStrides(outputStrides);
    }
    return inPlace ? spec.inPlace() : spec;
}

std::string Trial::describe() const {
    return fmt::format("{} {} strides {} * {} {} strides {} -> {} strides {}, mode {}, axes {}, scale {}, "
                       "offset {}{}{}, limits '{}'",
                       nameOf(inputType.value_or(type)), input, inputStrides,
                       nameOf(kernelType.value_or(type)), kernel, kernelStrides,
                       nameOf(outputType.value_or(type)), outputStrides, static_cast<int>(mode), axes, scale,
                       offset, inPlace ? ", in place" : "", onHost ? ", on the host" : "", limits);
}

std::optional<std::string> faultOf(const Trial& trial, const Device& device, unsigned seed) {
    const ConvolutionSpec spec = trial.spec();
    const std::size_t rank = std::max(trial.input.size(), trial.kernel.size());
    std::mt19937 random(seed);

    StridedArray input(trial.inputType.value_or(trial.type), trial.input, trial.inputStrides, trial.offset);
    StridedArray kernel(trial.kernelType.value_or(trial.type), trial.kernel, trial.kernelStrides,
                        trial.offset);
    input.randomise(random);
    kernel.randomise(random);
    const Expected expected = expectedResult(input.values(rank), kernel.values(rank),
                                             convolvedAxes(trial, static_cast<int>(rank)), trial.mode);
    if (spec.outputShape() != expected.output.shape) {
        return fmt::format("the output shape is {}, not {}", spec.outputShape(), expected.output.shape);
    }

    const std::pair operands(input, kernel);
    Convolution convolution(device.withLimits(trial.limits), spec);
    const auto fault = [&](const std::string& what) { return what + "\n" + convolution.info().describe(); };
    withView(trial, device, kernel, [&](const View& taps) { convolution.setKernel(taps); });

    const auto run = [&] {
        StridedArray output = trial.inPlace ? input
                                            : StridedArray(spec.outputType(), expected.output.shape,
                                                           trial.outputStrides, trial.offset);
        withView(trial, device, output, [&](const View& out) {
            withView(trial, device, input,
                     [&](const View& in) { convolution.apply(trial.inPlace ? out : in, out); });
        });
        return output;
    };
    const StridedArray output = run();

    const double error = relativeError(output.values(rank), expected, trial.scale);
    if (!(error <= (isFloat(spec.outputType()) ? 1e-6 : 2e-15))) {
        return fault(fmt::format("the relative error is {}", error));
    }
    if (!output.gapsAreIntact() || operands != std::pair(input, kernel)) {
        return fault("memory outside the output was written");
    }
    if (run() != output) {
        return fault("a second run gave other bits");
    }
    const PlanInfo info = convolution.info();
    if (info.launches() != 2 * info.passes() - 1 ||
        info.launches() > trial.mostLaunches.value_or(info.launches())) {
        return fault("too many launches");
    }
    return std::nullopt;
}

void checkTrials(const std::vector<Trial>& trials) {
    const Device& device = testDevice();
    const std::vector<std::size_t> picked = pickedTrials(trials.size());
    std::vector<std::optional<std::string>> faults(picked.size());

    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
        for (std::size_t i = next++; i < picked.size(); i = next++) {
            try {
                faults[i] = faultOf(trials[picked[i]], device, picked[i]);
            } catch (const std::exception& error) {
                faults[i] = error.what();
            }
        }
    };
    std::vector<std::thread> workers(environmentNumber("GPUCONV_TEST_THREADS", 2));
    std::ranges::generate(workers, [&] { return std::thread(work); });
    std::ranges::for_each(workers, &std::thread::join);

    for (std::size_t i = 0; i < picked.size(); ++i) {
        INFO("trial " << picked[i] << ": " << trials[picked[i]].describe());
        CHECK(faults[i].value_or("") == "");
    }
}

} // namespace gpuconv::test
