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

cl_platform_id platformOf(cl_device_id device) {
    cl_platform_id platform = nullptr;
    succeed(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform),
                            nullptr));
    return platform;
}

constexpr std::string_view unknownName = "unknown";
constexpr std::string_view rusticlName = "rusticl";

/// A `clGetPlatformInfo` that answers every question with one name.
template <const std::string_view& Name>
cl_int namePlatform(cl_platform_id, cl_platform_info, std::size_t capacity, void* text, std::size_t* bytes) {
    if (text != nullptr) {
        Name.copy(static_cast<char*>(text), capacity);
    }
    if (bytes != nullptr) {
        *bytes = Name.size();
    }
    return CL_SUCCESS;
}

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

TEST_CASE_METHOD(Call, "A driver that cannot reload its binaries runs plans all the same", "[failures]") {
    skipOnGpu(device);
    FailingDriver platform(platformOf(id));
    platform.calls.clGetPlatformInfo = namePlatform<unknownName>;
    FailingDriver driver(context.get());
    driver.calls.clCreateProgramWithBinary = [](cl_context, cl_uint, const cl_device_id*, const std::size_t*,
                                                const unsigned char**, cl_int*, cl_int* status) {
        *status = CL_INVALID_VALUE;
        return cl_program{};
    };

    checkUsable(opencl::device(context.get(), id));
}

TEST_CASE_METHOD(Call, "On rusticl, whose clFinish may return early, a wait still waits", "[failures]") {
    skipOnGpu(device);
    FailingDriver platform(platformOf(id));
    platform.calls.clGetPlatformInfo = namePlatform<rusticlName>;
    FailingDriver early(stream.get());
    early.calls.clFinish = [](cl_command_queue) { return CL_SUCCESS; };

    const auto gate = create(clReleaseEvent, clCreateUserEvent, context.get());
    cl_event event = gate.get();
    succeed(clEnqueueBarrierWithWaitList(stream.get(), 1, &event, nullptr));
    const Stream held = borrow(stream);
    auto waiting = std::async(std::launch::async, [&] { held.synchronize(); });
    CHECK(waiting.wait_for(std::chrono::milliseconds(100)) == std::future_status::timeout);
    succeed(clSetUserEventStatus(event, CL_COMPLETE));
    waiting.get();
}

TEST_CASE_METHOD(Call, "On rusticl, a call leaves the caller's clFinish something to wait for",
                 "[failures]") {
    skipOnGpu(device);
    FailingDriver platform(platformOf(id));
    platform.calls.clGetPlatformInfo = namePlatform<rusticlName>;

    static bool isAllFlushed = false;
    FailingDriver watched(stream.get());
    static const auto enqueueMarker = watched.calls.clEnqueueMarkerWithWaitList;
    watched.calls.clFlush = [](cl_command_queue) {
        isAllFlushed = true;
        return CL_SUCCESS;
    };
    watched.calls.clEnqueueMarkerWithWaitList = [](cl_command_queue queue, cl_uint count,
                                                   const cl_event* after, cl_event* event) {
        isAllFlushed = false;
        return enqueueMarker(queue, count, after, event);
    };
    checkWorks();
    CHECK_FALSE(isAllFlushed);
}

TEST_CASE("Without a driver, the error says what to install", "[.missing]") {
    checkMissing("opencl", "found no driver; install");
}

} // namespace gpuconv::test
