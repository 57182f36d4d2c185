#include "trials/run.hpp"

#include "trials/strided_array.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace gpuconv::trials {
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

/// Over the first `count` elements.
double relativeError(const ExactArray& result, const Expected& expected, double scale, std::int64_t count) {
    long double squares = 0;
    for (std::int64_t i = 0; i < count; ++i) {
        squares += std::norm(result.values[i] / static_cast<long double>(scale) - expected.output.values[i]);
    }
    return static_cast<double>(std::sqrt(squares / static_cast<long double>(result.values.size())) /
                               expected.rms);
}

Convolution planned(const Trial& trial, const Device& device) {
    const Device limited = device.withLimits(trial.limits);
    for (std::int64_t memory = trial.memory.value_or(0);
         memory > 0 && memory < limited.info().limits.memoryBytes; memory *= 2) {
        try {
            return {limited.withLimits(fmt::format("memory={}", memory)), trial.spec()};
        } catch (const Error& error) {
            if (error.code() != ErrorCode::LimitExceeded) {
                throw;
            }
        }
    }
    return {limited, trial.spec()};
}

/// A trial's plan, and the calls that it makes.
class Run {
public:
    Run(const Trial& trial, const Device& device)
        : trial_(trial), device_(device), convolution_(planned(trial, device)) {
        if (trial.ownStream) {
            options_.stream(stream_.emplace(device));
        }
        if (trial.callerWorkspace) {
            options_.workspace(
                Buffer(device, std::vector<float>(info().workspaceBytes() / sizeof(float), NAN)));
        }
        if (trial.items) {
            options_.batch(*trial.items);
        }
    }

    PlanInfo info() const { return convolution_.info(); }

    void setKernel(StridedArray& kernel) {
        withView(kernel, [&](const View& taps) {
            stream_ ? convolution_.setKernel(taps, *stream_) : convolution_.setKernel(taps);
        });
    }

    StridedArray applied(StridedArray& input, StridedArray output) const {
        withView(output, [&](const View& out) {
            withView(input,
                     [&](const View& in) { convolution_.apply(trial_.inPlace ? out : in, out, options_); });
        });
        return output;
    }

private:
    /// Runs `use` on a view of the array where the trial wants it, and brings the memory back.
    void withView(StridedArray& array, const std::function<void(const View&)>& use) const {
        if (trial_.onHost) {
            use(array.memory().subview(trial_.offset));
            return;
        }
        Buffer buffer(device_, array.memory());
        use(buffer.subview(trial_.offset));
        if (stream_) {
            stream_->synchronize();
        }
        buffer.read(array.memory());
    }

    const Trial& trial_;
    const Device& device_;
    Convolution convolution_;
    std::optional<Stream> stream_;
    ApplyOptions options_;
};

std::optional<std::string> wrongResultOf(const Trial& trial, const Device& device, unsigned seed,
                                         Transform transform) {
    const ConvolutionSpec spec = trial.spec();
    const std::size_t rank = std::max(trial.input.size(), trial.kernel.size());
    std::mt19937 random(seed);

    StridedArray input(trial.inputType.value_or(trial.type), trial.input, trial.inputStrides, trial.offset);
    StridedArray kernel(trial.kernelType.value_or(trial.type), trial.kernel, trial.kernelStrides,
                        trial.offset);
    input.randomise(random);
    kernel.randomise(random);
    const Expected expected =
        expectedResult(input.values(rank), kernel.values(rank), convolvedAxes(trial, static_cast<int>(rank)),
                       trial.mode, transform);
    const Shape& shape = expected.output.shape;
    if (spec.outputShape() != shape) {
        return fmt::format("the output shape is {}, not {}", spec.outputShape(), shape);
    }

    const std::pair operands(input, kernel);
    const StridedArray blank =
        trial.inPlace ? input : StridedArray(spec.outputType(), shape, trial.outputStrides, trial.offset);
    Run run(trial, device);
    run.setKernel(kernel);
    const StridedArray output = run.applied(input, blank);

    const PlanInfo info = run.info();
    const auto fault = [&](const std::string& what) { return what + "\n" + info.describe(); };
    const std::int64_t written = elementsOf(shape) / shape.front() * trial.items.value_or(shape.front());
    const double error = relativeError(output.values(rank), expected, trial.scale, written);
    if (!(error <= (isFloat(spec.outputType()) ? 1e-6 : 2e-15))) {
        return fault(fmt::format("the relative error is {}", error));
    }
    if (!output.differsOnlyIn(written, blank) || operands != std::pair(input, kernel)) {
        return fault("memory outside the output was written");
    }
    if (run.applied(input, blank) != output) {
        return fault("a second run gave other bits");
    }
    if (info.launches() != 2 * info.passes() - 1 ||
        info.launches() > trial.mostLaunches.value_or(info.launches())) {
        return fault("too many launches");
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> faultOf(const Trial& trial, const Device& device, unsigned seed,
                                   Transform transform) {
    try {
        return wrongResultOf(trial, device, seed, transform);
    } catch (const std::exception& error) {
        return error.what();
    }
}

} // namespace gpuconv::trials
