#include <gpuconv/buffer.hpp>

#include "runtime/handles.hpp"
#include "support/fail.hpp"

namespace gpuconv {
namespace {

View allocate(const Device& device, Type type, std::int64_t size) {
    if (size < 0) {
        fail(ErrorCode::InvalidArgument, "a buffer's size is {}; it may not be negative", size);
    }
    const std::int64_t most = device.info().limits.allocationBytes;
    if (size > most / sizeOf(type)) {
        fail(ErrorCode::LimitExceeded, "{} {} elements do not fit in one buffer; {} allows {} bytes", size,
             nameOf(type), device.info().id, most);
    }
    const std::int64_t bytes = std::max<std::int64_t>(size, 1) * sizeOf(type);
    return makeView(device, backendOf(device).allocate(bytes), type, size);
}

/// The size of a copy between a buffer and host memory. Throws `InvalidArgument` unless `host` is on the
/// host, and has the buffer's type and size.
std::size_t checkedBytes(const ConstView& buffer, const ConstView& host) {
    if (!host.isOnHost()) {
        fail(ErrorCode::InvalidArgument,
             "a buffer is copied from or to host memory, but this view is of device memory");
    }
    if (host.type() != buffer.type() || host.size() != buffer.size()) {
        fail(ErrorCode::InvalidArgument, "the host memory holds {} {} elements, but the buffer {} {}",
             host.size(), nameOf(host.type()), buffer.size(), nameOf(buffer.type()));
    }
    return static_cast<std::size_t>(host.size() * sizeOf(host.type()));
}

backend::Queue& queueOf(const ConstView& buffer) {
    return backendOf(memoryOf(buffer)->device).queue();
}

} // namespace

Buffer::Buffer(const Device& device, Type type, std::int64_t size) : view_(allocate(device, type, size)) {}

Buffer::Buffer(const Device& device, const ConstView& host) : Buffer(device, host.type(), host.size()) {
    if (const std::size_t bytes = checkedBytes(view_, host); bytes > 0) {
        backendOf(device).setupQueue().upload({hostBytesOf(host), bytes}, bindingOf(view_));
    }
    detail::Access::state(view_).isContainer = stateOf(host).isContainer;
}

void Buffer::write(const ConstView& host) {
    if (const std::size_t bytes = checkedBytes(view_, host); bytes > 0) {
        queueOf(view_).upload({hostBytesOf(host), bytes}, bindingOf(view_));
    }
}

void Buffer::read(const View& host) const {
    if (const std::size_t bytes = checkedBytes(view_, host); bytes > 0) {
        queueOf(view_).download(bindingOf(view_), {writableHostBytesOf(host), bytes});
    }
}

} // namespace gpuconv
