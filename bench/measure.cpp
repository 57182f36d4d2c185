#include "measure.hpp"

#include "direct_sum.hpp"
#include "random.hpp"

#include <gpuconv/gpuconv.hpp>
#include <gpuconv/interop/cuda.hpp>

#include <fmt/core.h>

#include <cmath>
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

template <class Real>
double errorOfBuffer(const Row& row, const Buffer& output, Rig* rig) {
    std::vector<Real> host(output.size() * (row.isComplex() ? 2 : 1));
    output.read(View(host.data(), row.type, output.size()));

    if (rig != nullptr) {
        rig->writeOutput(std::as_bytes(std::span(host)));
        return errorOnRig(row, *rig);
    }
    if (!std::ranges::all_of(host, [](Real value) { return std::isfinite(value); })) {
        return notANumber;
    }
    return errorAgainstDirectSums(row, [&](std::int64_t index) {
        return row.isComplex() ? std::complex<double>(host[2 * index], host[2 * index + 1]) : host[index];
    });
}

template <class Real>
Setup setUpInBuffers(const Row& row, const Device& device, Rig* rig) {
    const auto bufferOf = [&](std::int64_t size, const auto& scalarAt) {
        std::vector<Real> host(size * (row.isComplex() ? 2 : 1));
        for (std::size_t i = 0; i < host.size(); ++i) {
            host[i] = static_cast<Real>(scalarAt(i));
        }
        return Buffer(device, ConstView(host.data(), row.type, size));
    };
    const auto random = [&](Operand operand) {
        return [&row, operand](std::size_t i) { return randomScalar(operand, i, row.isDouble()); };
    };

    const Buffer input = bufferOf(row.inputSize(), random(Operand::Input));
    const Buffer kernel = bufferOf(row.kernelSize(), random(Operand::Kernel));
    Buffer output = bufferOf(row.outputSize(), [](std::size_t) { return notANumber; });

    const Stopwatch stopwatch = [&device](const Work& work) {
        device.synchronize();
        return hostMilliseconds([&] {
            work();
            device.synchronize();
        });
    };
    return {input, kernel, output, stopwatch,
            [&row, output, rig] { return errorOfBuffer<Real>(row, output, rig); }};
}

Setup setUp(const Row& row, const Device& device, Rig* rig) {
    if (rig != nullptr && backendOf(device) == "cuda") {
        return setUpOnRig(row, device, *rig);
    }
    return row.isDouble() ? setUpInBuffers<double>(row, device, rig)
                          : setUpInBuffers<float>(row, device, rig);
}

void measureGpuconv(const Device& device, Rig* rig, Result& result) {
    const Row& row = result.row;
    std::unique_ptr<Convolution> convolution;
    result.planMilliseconds =
        hostMilliseconds([&] { convolution = std::make_unique<Convolution>(device, row.spec()); });
    result.launches = convolution->info().launches();
    result.workspaceBytes = convolution->info().workspaceBytes();

    const Setup setup = setUp(row, device, rig);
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

Result measure(const Row& row, const Device& device, Rig* rig) {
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
        measureGpuconv(device, rig, result);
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
    return result;
}

} // namespace gpuconv::bench
