// gpuconv inside a program with an OpenCL context of its own.

#include "failing_driver.hpp"
#include "opencl_caller.hpp"

namespace gpuconv::test {
namespace {

/// A plan, and all that a call takes, from the caller.
struct Call : OpenClCaller {
    ApplyOptions options() const { return ApplyOptions().stream(borrow(stream)).workspace(view(workspace)); }

    void checkWorks() const {
        rows.plan.apply(view(input), view(output), options());
        finish(stream);
        rows.check(read(output), samples);
    }

    Rows rows{device};
    Floats samples = randomFloats(Rows::size, 2);
    Floats sevens = Floats(Rows::size, 7);
    Array input = array(samples, CL_MEM_READ_ONLY);
    Array output = array(sevens);
    Array workspace = array(Floats(rows.workspaceSize, NAN));
    Queue stream = queue();
};

} // namespace

TEST_CASE_METHOD(OpenClCaller, "The caller's memory may start at any element", "[borrowing]") {
    checkAnyOffset<OpenClCaller>(*this, GENERATE(Type::Float32, Type::ComplexFloat32));
}

TEST_CASE_METHOD(OpenClCaller, "Two of the caller's queues run as if alone", "[borrowing]") {
    checkTwoQueues<OpenClCaller>(*this);
}

TEST_CASE_METHOD(Call, "apply returns while the caller's queue is held up", "[borrowing]") {
    const auto gate = create(clReleaseEvent, clCreateUserEvent, context.get());
    cl_event event = gate.get();
    const ApplyOptions held = options();
    succeed(clEnqueueBarrierWithWaitList(stream.get(), 1, &event, nullptr));

    CHECK_NOTHROW(rows.plan.apply(view(input), view(output), held));
    succeed(clSetUserEventStatus(event, CL_COMPLETE));
    finish(stream);
    rows.check(read(output), samples);
}

TEST_CASE_METHOD(Call, "gpuconv retains what it borrows", "[borrowing]") {
    const View from = view(input);
    const ApplyOptions borrowed = options();
    input.reset();
    workspace.reset();
    stream.reset();
    context.reset();

    Floats result(Rows::size);
    rows.plan.apply(from, result, borrowed);
    rows.check(result, samples);
}

TEST_CASE_METHOD(Call, "The caller can use gpuconv's memory and queues", "[borrowing]") {
    Buffer result(device, Type::Float32, Rows::size + 3);
    rows.plan.apply(view(input), result.subview(3), ApplyOptions().workspace(view(workspace)));

    const auto [buffer, offset] = opencl::nativeMemory(result.subview(3));
    Floats values(Rows::size);
    succeed(clEnqueueReadBuffer(opencl::nativeStream(device), buffer, CL_TRUE, 4 * offset, 4 * values.size(),
                                values.data(), 0, nullptr, nullptr));
    rows.check(values, samples);
    CHECK(opencl::nativeStream(borrow(stream)) == stream.get());
}

TEST_CASE_METHOD(Call, "What cannot be borrowed is refused, and the output is untouched", "[borrowing]") {
    const OpenClCaller stranger;
    checkFails([&] { borrow(stranger.queue()); }, invalid, "another context");
    checkFails([&] { view(stranger.array(samples)); }, invalid, "another context");
    checkFails([&] { view(input, Type::Float32, 1, Rows::size); }, invalid, "393");
    checkFails([&] { opencl::device(nullptr, id); }, invalid, "context is null");
    checkFails([&] { opencl::stream(Device::open("reference"), stream.get()); }, invalid, "not reference:0");

    cl_command_queue_properties offered = 0;
    succeed(clGetDeviceInfo(id, CL_DEVICE_QUEUE_PROPERTIES, sizeof(offered), &offered, nullptr));
    if (const auto outOfOrder = offered & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
        checkFails([&] { borrow(queue(outOfOrder)); }, invalid, "out of order");
    }

    const auto checkApply = [&](const View& from, const View& to, const std::string& words) {
        checkFails([&] { rows.plan.apply(from, to, options()); }, invalid, words);
    };
    const cl_buffer_region whole{0, 4 * Rows::size};
    const Array part = create(clReleaseMemObject, clCreateSubBuffer, output.get(), cl_mem_flags{0},
                              cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &whole);
    checkApply(view(part), view(output), "share elements");
    checkApply(view(output), view(input), "CL_MEM_READ_ONLY");
    checkApply(stranger.view(stranger.array(samples)), view(output), "another borrowed device");

    finish(stream);
    CHECK(read(output) == sevens);
    CHECK(read(input) == samples);
}

TEST_CASE_METHOD(Call, "Out of memory is an error that leaves the device usable", "[failures]") {
    skipOnGpu(device);
    {
        FailingDriver full(context.get());
        full.calls.clCreateBuffer = [](cl_context, cl_mem_flags, std::size_t, void*, cl_int* status) {
            *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
            return cl_mem{};
        };
        checkFails([&] { Buffer(device, samples); }, ErrorCode::OutOfMemory, "1572 bytes");
        checkFails([&] { Convolution(device, Rows::spec()); }, ErrorCode::OutOfMemory,
                   "out of device memory");
    }
    checkWorks();
}

TEST_CASE_METHOD(Call, "A lost device is an error, never a silent result", "[failures]") {
    skipOnGpu(device);
    const ApplyOptions borrowed = options();
    const Stream lostStream = borrow(stream);
    const auto checkLost = [](const std::function<void()>& call) {
        checkFails(call, ErrorCode::DriverFailed, "the device is lost");
    };
    {
        FailingDriver lost(stream.get());
        const auto refuse = [](auto...) -> cl_int { return CL_OUT_OF_RESOURCES; };
        lost.calls.clEnqueueNDRangeKernel = refuse;
        lost.calls.clEnqueueWriteBuffer = refuse;
        lost.calls.clFinish = refuse;

        checkLost([&] { rows.plan.apply(view(input), view(output), borrowed); });
        checkLost([&] { rows.plan.apply(samples, view(output), borrowed); });
        checkLost([&] { rows.plan.setKernel(rows.taps, lostStream); });
        checkLost([&] { lostStream.synchronize(); });
    }

    // Taps that could not be uploaded leave the kernel as it was.
    checkWorks();
}

TEST_CASE("Without a driver, the error says what to install", "[.missing]") {
    checkMissing("opencl", "found no driver; install");
}

} // namespace gpuconv::test
