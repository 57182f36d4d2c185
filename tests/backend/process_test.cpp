#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace gpuconv::test {
namespace {

/// A plan with work in flight, on two streams.
struct BusyPlan {
    static constexpr std::int64_t rows = 64;
    static constexpr std::int64_t length = 1 << 12;

    BusyPlan() {
        plan.setKernel(taps).apply(input, output, ApplyOptions().stream(stream));
        plan.apply(input, output.subview(rows * length));
    }

    Device device = testDevice();
    Stream stream{device};
    Buffer taps{device, std::vector<float>(300, 1)};
    Buffer input{device, std::vector<float>(rows* length, 2)};
    Buffer output{device, Type::Float32, 2 * rows* length};
    Convolution plan{device, ConvolutionSpec(Type::Float32, {rows, length}, {300}).mode(Mode::Circular)};
};

/// It is destroyed after the static objects of any driver.
std::optional<BusyPlan> globalPlan;

/// The wait status of a child that runs `body`, and exits as a program does. A hang ends in SIGALRM.
int statusOfChild(const std::function<int()>& body) {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        std::exit(body());
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

} // namespace

// The children are the first to start a driver, so ctest runs this alone.
TEST_CASE("A program exits with a plan in a global and work in flight", "[.exit]") {
    const int status = statusOfChild([] {
        globalPlan.emplace();
        return 0;
    });
    if (WIFEXITED(status) && WEXITSTATUS(status) == 77) {
        skipEverything("the child found no device");
    }
    CHECK(status == 0);
}

TEST_CASE("A forked child is refused, and leaves its parent's plans alone", "[.fork]") {
    std::optional<BusyPlan> busy(std::in_place);
    const std::vector<float> one{1};
    const std::vector<std::function<void()>> calls{
        [] { Device::open(); },
        [] { listBackends(); },
        [&] { convolve(one, one); },
        [&] { busy->plan.apply(busy->input, busy->output); },
        [&] { busy->plan.setKernel(busy->taps); },
        [&] { busy->output.read<float>(); },
        [&] { busy->stream.synchronize(); },
        [&] { Stream(busy->device); },
        [&] { Buffer(busy->device, one); },
        [&] { Fft(busy->device, FftSpec(Type::Float32, {6})); },
    };

    CHECK(statusOfChild([] { return 0; }) == 0);
    const int status = statusOfChild([&] {
        const auto isRefused = [](const std::function<void()>& call) {
            const std::optional<Error> error = errorOf(call);
            return error && error->code() == ErrorCode::InvalidState &&
                   std::string_view(error->what()).find("spawn") != std::string_view::npos;
        };
        const auto notRefused = calls.end() - std::ranges::find_if_not(calls, isRefused);
        busy.reset();
        return static_cast<int>(notRefused);
    });
    CHECK(status == 0);

    busy->stream.synchronize();
    busy->plan.apply(busy->input, busy->output);
    CHECK(std::abs(busy->output.read<float>().front() - 600) < 1e-2);
}

} // namespace gpuconv::test
