#include "measure.hpp"

#include "direct_sum.hpp"

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>

#include <fmt/core.h>

#include <limits>

namespace gpuconv::bench {

namespace {

constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// A row's arrays on the device under test, with the output poisoned, and the means to judge a run on them.
struct Setup {
    ConstView input;
    ConstView kernel;
    View output;
    Stopwatch stopwatch;
    std::function<double()> error;
};

/// The error of the rig's output. cuFFT in double is no better than gpuconv in double: there it only shows
/// that no element is far off, and the figure comes from direct sums.
double errorOnRig(const Row& row, Rig& rig) {
    const double distance = rig.outputError();
    if (!row.isDouble() || !(distance <= 2 * row.errorBound())) {
        return distance;
    }
    return errorAgainstDirectSums(row, [&](std::int64_t index) {
        std::complex<double> value;
        rig.readOutput(index * sizeOf(row.type),
                       std::as_writable_bytes(std::span(&value, 1)).first(sizeOf(row.type)));
        return value;
    });
}

Setup setUpOnRig(const Row& row, const Device& device, Rig& rig) {
    rig.poisonOutput();
    return {cuda::view(device, rig.input(), row.type, row.inputSize()),
            cuda::view(device, rig.kernel(), row.type, row.kernelSize()),
            cuda::view(device, rig.output(), row.type, row.outputSize()),
            [&rig](const Work& work) { return rig.milliseconds(work); },
            [&row, &rig] { return errorOnRig(row, rig); }};
}

double errorOfBuffer(const Row& row, const Buffer& output, Rig* rig, Staging& staging) {
    const std::span<const std::byte> host = staging.download(output);
    if (rig != nullptr) {
        rig->writeOutput(host);
        return errorOnRig(row, *rig);
    }
    if (!staging.isFinite(row)) {
        return notANumber;
    }
    return errorAgainstDirectSums(row, [&](std::int64_t index) { return staging.outputAt(row, index); });
}

Setup setUpInBuffers(const Row& row, const Device& device, Rig* rig, Staging& staging) {
    const Buffer input(device, staging.random(row, Operand::Input));
    const Buffer kernel(device, staging.random(row, Operand::Kernel));
    Buffer output(device, staging.poison(row));

    const Stopwatch stopwatch = [&device](const Work& work) {
        device.synchronize();
        return hostMilliseconds([&] {
            work();
            device.synchronize();
        });
    };
    return {input, kernel, output, stopwatch,
            [&row, output, rig, &staging] { return errorOfBuffer(row, output, rig, staging); }};
}

void measureGpuconv(const Device& device, Rig* rig, Staging& staging, Result& result) {
    const Row& row = result.row;
    std::unique_ptr<Convolution> convolution;
    result.planMilliseconds =
        hostMilliseconds([&] { convolution = std::make_unique<Convolution>(device, row.spec()); });
    result.launches = convolution->info().launches();
    result.workspaceBytes = convolution->info().workspaceBytes();

    const Setup setup = rig != nullptr && backendOf(device) == "cuda"
                            ? setUpOnRig(row, device, *rig)
                            : setUpInBuffers(row, device, rig, staging);
    const Work apply = [&] { convolution->apply(setup.input, setup.output); };
    convolution->setKernel(setup.kernel);
    apply();

    const double error = setup.error();
    result.error = error;
    if (error <= row.errorBound()) {
        result.gpuconv.milliseconds = medianMilliseconds(setup.stopwatch, apply);
    } else {
        result.gpuconv.failure =
            fmt::format("its error is {:.1e}, and the bound is {}", error, row.errorBound());
    }
}

} // namespace

std::optional<double> Result::peerMilliseconds() const {
    if (multiplyKernel.milliseconds && callback.milliseconds) {
        return std::min(*multiplyKernel.milliseconds, *callback.milliseconds);
    }
    return multiplyKernel.milliseconds ? multiplyKernel.milliseconds : callback.milliseconds;
}

std::optional<double> Result::ratio() const {
    const std::optional<double> peer = peerMilliseconds();
    if (peer && gpuconv.milliseconds) {
        return *peer / *gpuconv.milliseconds;
    }
    return std::nullopt;
}

std::string backendOf(const Device& device) {
    const std::string& id = device.info().id;
    return id.substr(0, id.find(':'));
}

Result measure(const Row& row, const Device& device, Rig* rig, Staging& staging) {
    const auto start = std::chrono::steady_clock::now();
    Result result{.row = row};

    // A row whose result in double cannot be had is still checked, by direct sums.
    if (rig != nullptr) {
        try {
            rig->prepare(row);
        } catch (const std::runtime_error& error) {
            result.multiplyKernel.failure = result.callback.failure =
                fmt::format("no reference: {}", error.what());
            rig = nullptr;
        }
    }

    try {
        measureGpuconv(device, rig, staging, result);
    } catch (const std::runtime_error& error) {
        result.gpuconv.failure = error.what();
    }

    if (rig != nullptr) {
        result.multiplyKernel = rig->timePeer(PeerForm::MultiplyKernel);
        result.callback = rig->timePeer(PeerForm::Callback);
        if (rig->deviceName() == device.info().name) {
            result.floorMilliseconds = static_cast<double>(row.floorBytes()) / rig->copyRate();
        }
    }
    result.wallMilliseconds = millisecondsSince(start);
    return result;
}

} // namespace gpuconv::bench
