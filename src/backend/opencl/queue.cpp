#include "backend/opencl/queue.hpp"

#include "backend/opencl/kernel.hpp"
#include "backend/opencl/memory.hpp"

namespace gpuconv::backend::opencl {

namespace {

const OpenClKernel& kernelOf(const Launch& launch) {
    return static_cast<const OpenClKernel&>(*launch.kernel);
}

/// A mark that only remembers its queue, and keeps it alive. The event is not enqueued until another queue
/// follows the mark, so it also covers any work that was enqueued in between.
struct QueueMark final : Mark {
    Owned<cl_command_queue> queue;
    Owned<cl_event> event;
};

bool isRusticl(cl_device_id device) {
    return platformText(device, CL_PLATFORM_NAME) == "rusticl";
}

} // namespace

OpenClQueue::OpenClQueue(cl_context context, cl_device_id device)
    : queue_(create("make a queue", loader().createCommandQueue, context, device, 0U)),
      finishesEarly_(isRusticl(device)), guardsExit_(isCpu(device)) {}

OpenClQueue::OpenClQueue(Owned<cl_command_queue> queue)
    : queue_(std::move(queue)),
      finishesEarly_(
          isRusticl(query<cl_device_id>(loader().getCommandQueueInfo, handle(), CL_QUEUE_DEVICE))) {}

OpenClQueue::~OpenClQueue() { // NOLINT(bugprone-exception-escape): the constructor has loaded it
    if (guardsExit_ && !hasInheritedDrivers()) {
        awaitWork();
    }
}

void OpenClQueue::upload(std::span<const std::byte> from, Binding to) {
    if (!from.empty()) {
        check(loader().enqueueWriteBuffer(handle(), memoryOf(to).buffer(), CL_TRUE, to.byteOffset,
                                          from.size(), from.data(), 0, nullptr, nullptr),
              "copy to the device");
    }

    // A blocking write promises only that the host's memory has been read, not that the data is on the
    // device.
    wait();
}

void OpenClQueue::download(Binding from, std::span<std::byte> to) {
    if (!to.empty()) {
        check(loader().enqueueReadBuffer(handle(), memoryOf(from).buffer(), CL_TRUE, from.byteOffset,
                                         to.size(), to.data(), 0, nullptr, nullptr),
              "copy from the device");
    }
    if (finishesEarly_) {
        wait();
    }
}

void OpenClQueue::copy(Binding from, Binding to, std::int64_t bytes) {
    check(loader().enqueueCopyBuffer(handle(), memoryOf(from).buffer(), memoryOf(to).buffer(),
                                     from.byteOffset, to.byteOffset, bytes, 0, nullptr, nullptr),
          "copy on the device");
}

void OpenClQueue::enqueue(std::span<const Launch> launches) {
    refuseInheritedDrivers();
    bool hasFirstLaunch = false;
    for (const Launch& launch : launches) {
        kernelOf(launch).checkAccess(launch);
        hasFirstLaunch |= !kernelOf(launch).wasLaunched();
    }

    const std::scoped_lock lock(enqueueMutex_);
    for (const Launch& launch : launches) {
        kernelOf(launch).launch(handle(), launch);
    }
    flush(handle(), "start the enqueued work");

    // PoCL compiles a kernel once more at its first launch. That launch is waited for here, because at
    // process exit the compiler's state may be destroyed before this queue's destructor can wait.
    if (guardsExit_ && hasFirstLaunch) {
        wait();
    }
}

void OpenClQueue::wait() {
    finish("finish the enqueued work");
}

void OpenClQueue::finish(std::string_view action) const {
    check(awaitWork(), action);
}

void OpenClQueue::flush(cl_command_queue queue, std::string_view action) const {
    check(loader().flush(queue), action);

    // rusticl's `clFinish` ignores work that is already flushed. A marker that is left unflushed behind that
    // work makes the caller's own `clFinish` wait for it.
    if (finishesEarly_) {
        check(loader().enqueueMarkerWithWaitList(queue, 0, nullptr, nullptr), action);
    }
}

cl_int OpenClQueue::awaitWork() const {
    if (!finishesEarly_) {
        return loader().finish(handle());
    }
    cl_event event = nullptr;
    const cl_int status = loader().enqueueMarkerWithWaitList(handle(), 0, nullptr, &event);
    const Owned<cl_event> marker(event);
    return status == CL_SUCCESS ? loader().waitForEvents(1, &event) : status;
}

StreamIdentity OpenClQueue::identity() {
    refuseInheritedDrivers();
    return {reinterpret_cast<std::uintptr_t>(handle())};
}

void OpenClQueue::mark(std::unique_ptr<Mark>& mark, Mark::Kind /*kind*/) {
    if (!mark) {
        mark = std::make_unique<QueueMark>();
    }
    auto& own = static_cast<QueueMark&>(*mark);
    own.event.reset();
    if (own.queue.get() != handle()) {
        own.queue = retain(loader().retainCommandQueue, handle());
    }
}

void OpenClQueue::follow(Mark& mark) {
    constexpr std::string_view action = "order two queues";
    auto& earlier = static_cast<QueueMark&>(mark);
    cl_event event = earlier.event.get();
    if (event == nullptr) {
        check(loader().enqueueMarkerWithWaitList(earlier.queue.get(), 0, nullptr, &event), action);
        earlier.event.reset(event);
        flush(earlier.queue.get(), action);
    }
    check(loader().enqueueBarrierWithWaitList(handle(), 1, &event, nullptr), action);
}

} // namespace gpuconv::backend::opencl
