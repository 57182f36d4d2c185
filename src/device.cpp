#include <gpuconv/device.hpp>

#include "access.hpp"
#include "backend/fork.hpp"
#include "lowered_limits.hpp"
#include "support/fail.hpp"
#include "support/system.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

namespace gpuconv {
namespace {

/// In order of preference.
std::vector<backend::Backend> allBackends() {
    return {backend::cudaBackend(), backend::hipBackend(), backend::vulkanBackend(), backend::openClBackend(),
            backend::referenceBackend()};
}

/// In order of preference. OpenCL's CPU drivers are built for computing, and Vulkan's for drawing.
std::vector<backend::Backend> cpuBackends() {
    return {backend::openClBackend(), backend::vulkanBackend()};
}

/// A device that a back end lists.
struct Found {
    backend::Backend backend;
    int index;
    DeviceInfo info;
    Target target;
};

struct Listing {
    std::vector<Found> devices;
    std::string whyMissing;
};

Listing list(const backend::Backend& backend) {
    const bool hasDriver = backend.list != backend::referenceBackend().list;
    if (hasDriver) {
        backend::refuseInheritedDrivers();
    }
    std::vector<backend::Description> descriptions;
    try {
        descriptions = backend.list();
    } catch (const Error& error) {
        return {{}, error.what()};
    }

    if (hasDriver) {
        backend::watchForFork();
    }

    Listing listing;
    for (auto& [name, kind, target] : descriptions) {
        const int index = static_cast<int>(listing.devices.size());
        target.limits = loweredByEnvironment(target.limits);
        listing.devices.push_back(
            {backend, index, {fmt::format("{}:{}", backend.name, index), name, kind, target.limits}, target});
    }
    return listing;
}

Found find(std::string_view id) {
    const std::vector<backend::Backend> backends = allBackends();
    const std::string_view name = id.substr(0, id.find(':'));
    const auto backend = std::ranges::find(backends, name, &backend::Backend::name);
    if (backend == backends.end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(backends, std::back_inserter(names), &backend::Backend::name);
        fail(ErrorCode::InvalidArgument,
             "'{}' names no device; use one of {}, alone or with a number as in '{}:0'", id,
             fmt::join(names, ", "), names.front());
    }

    const Listing listing = list(*backend);
    if (listing.devices.empty()) {
        fail(ErrorCode::DeviceUnavailable, "device '{}' is not available: {}", id, listing.whyMissing);
    }
    std::vector<std::string_view> ids;
    for (const Found& found : listing.devices) {
        if (id == name || id == found.info.id) {
            return found;
        }
        ids.emplace_back(found.info.id);
    }
    fail(ErrorCode::DeviceUnavailable, "there is no device '{}'; that back end has {}", id,
         fmt::join(ids, ", "));
}

/// A device stays open while anything refers to it.
std::shared_ptr<runtime::OpenDevice> openOnce(const Found& found) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<runtime::OpenDevice>> opened;

    const std::scoped_lock lock(mutex);
    std::shared_ptr<runtime::OpenDevice> device = opened[found.info.id].lock();
    if (!device) {
        device = std::make_shared<runtime::OpenDevice>(found.backend.open(found.index));
        opened[found.info.id] = device;
    }
    return device;
}

Device asFallback(const Device& device, const std::vector<std::string>& causes) {
    auto state = detail::Access::state(device);
    state.info.whyFallback = fmt::format("{}", fmt::join(causes, "\n"));
    return detail::Access::device(std::move(state));
}

/// The first device of a kind that opens. It adds the cause for each one that does not.
std::optional<Device> openFirst(const Listing& listing, DeviceKind kind, std::vector<std::string>& causes) {
    for (const Found& found : listing.devices) {
        try {
            if (found.info.kind == kind) {
                return Device::open(found.info.id);
            }
        } catch (const Error& error) {
            if (error.code() != ErrorCode::DeviceUnavailable) {
                throw;
            }
            causes.push_back(fmt::format("{} ({}): {}", found.info.id, found.info.name, error.what()));
        }
    }
    return std::nullopt;
}

/// The first of the best kind that opens: a CUDA driver may be there without its compiler. Back ends after
/// the first with a usable GPU are not even loaded.
Device openBest() {
    std::vector<std::string> notOpened;
    std::vector<std::string> missing;
    for (const DeviceKind kind : {DeviceKind::Gpu, DeviceKind::Cpu}) {
        for (const backend::Backend& backend : kind == DeviceKind::Gpu ? allBackends() : cpuBackends()) {
            const Listing listing = list(backend);
            if (kind == DeviceKind::Gpu && listing.devices.empty()) {
                missing.push_back(fmt::format("{}: {}", backend.name, listing.whyMissing));
            }
            if (const std::optional<Device> device = openFirst(listing, kind, notOpened)) {
                return asFallback(*device, notOpened);
            }
        }
    }
    notOpened.insert(notOpened.end(), missing.begin(), missing.end());
    return asFallback(Device::open("reference"), notOpened);
}

} // namespace

std::vector<BackendInfo> listBackends() {
    std::vector<BackendInfo> all;
    for (const backend::Backend& backend : allBackends()) {
        const Listing listing = list(backend);
        all.push_back({backend.name, {}, listing.whyMissing});
        std::ranges::transform(listing.devices, std::back_inserter(all.back().devices), &Found::info);
    }
    return all;
}

Device detail::Access::borrowedDevice(std::string_view backendName, const backend::Description& description,
                                      std::unique_ptr<backend::Device> opened) {
    backend::watchForFork();
    auto [name, kind, target] = description;
    target.limits = loweredByEnvironment(target.limits);
    const DeviceInfo info{fmt::format("{}:borrowed", backendName), name, kind, target.limits};
    return Device(std::make_shared<Device::State>(
        Device::State{std::make_shared<runtime::OpenDevice>(std::move(opened)), info, target}));
}

void detail::Access::requireBackend(const Device& device, std::string_view backendName) {
    const std::string& id = device.info().id;
    if (std::string_view(id).substr(0, id.find(':')) != backendName) {
        fail(ErrorCode::InvalidArgument, "this call needs a {} device, not {}", backendName, id);
    }
}

Device::Device(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Device Device::open() {
    const std::optional<std::string> chosen = environmentVariable("GPUCONV_DEVICE");
    if (!chosen) {
        return openBest();
    }
    try {
        return open(*chosen);
    } catch (const Error& error) {
        fail(error.code(), "with GPUCONV_DEVICE={}: {}", *chosen, error.what());
    }
}

Device Device::open(std::string_view id) {
    const Found found = find(id);
    return Device(std::make_shared<State>(State{openOnce(found), found.info, found.target}));
}

Device Device::withLimits(std::string_view limits) const {
    auto state = std::make_shared<State>(*state_);
    state->info.limits = state->target.limits = lowered(state->info.limits, limits, "the list of limits");
    return Device(std::move(state));
}

const DeviceInfo& Device::info() const {
    return state_->info;
}

void Device::synchronize() const {
    state_->open->backend->queue().wait();
}

} // namespace gpuconv
