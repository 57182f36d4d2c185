#include "runtime/handles.hpp"

#include "backend/fork.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"
#include "support/lowered_limits.hpp"

#include <gpuconv/buffer.hpp>

namespace gpuconv {

using detail::Access;

Device makeDevice(StateOf<Device> state) {
    return Access::make<Device>(std::make_shared<StateOf<Device>>(std::move(state)));
}

Device borrowedDevice(std::string_view backendName, const backend::Description& description,
                      std::unique_ptr<backend::Device> opened) {
    backend::watchForFork();
    auto [name, kind, target] = description;
    target.limits = loweredByEnvironment(target.limits);
    DeviceInfo info{fmt::format("{}:borrowed", backendName), name, kind, target.limits};
    info.compiler = opened->compilerName();
    return makeDevice({std::make_shared<runtime::OpenDevice>(std::move(opened)), info, target});
}

void requireBackend(const Device& device, std::string_view backendName) {
    const std::string& id = device.info().id;
    if (std::string_view(id).substr(0, id.find(':')) != backendName) {
        fail(ErrorCode::InvalidArgument, "this call needs a {} device, not {}", backendName, id);
    }
}

void checkOwner(std::string_view name, const Device& owner, const Device& device) {
    if (stateOf(owner).open != stateOf(device).open) {
        fail(ErrorCode::InvalidArgument, "the {} is on {}, but the plan is on {}", name, owner.info().id,
             owner.info().id == device.info().id ? "another borrowed device" : device.info().id);
    }
}

Stream makeStream(const Device& device, std::unique_ptr<backend::Queue> queue) {
    return Access::make<Stream>(std::make_shared<StateOf<Stream>>(StateOf<Stream>{device, std::move(queue)}));
}

backend::Queue& queueFor(const std::optional<Stream>& stream, const Device& device) {
    if (!stream) {
        return backendOf(device).queue();
    }
    checkOwner("stream", stateOf(*stream).device, device);
    return *stateOf(*stream).queue;
}

View makeView(const Device& device, std::unique_ptr<backend::Memory> allocation, Type type,
              std::int64_t size) {
    View view(nullptr, type, 0);
    auto& state = Access::state(view);
    state.memory =
        std::make_shared<detail::DeviceMemory>(detail::DeviceMemory{device, std::move(allocation)});
    state.size = size;
    return view;
}

View allocate(const Device& device, std::int64_t bytes) {
    return Buffer(device, Type::Float32, ceilDivide(bytes, sizeOf(Type::Float32))).subview(0);
}

} // namespace gpuconv
