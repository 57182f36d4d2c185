#include <gpuconv/device.hpp>

#include "api/device_in_turn.hpp"
#include "backend/fork.hpp"
#include "runtime/handles.hpp"
#include "support/fail.hpp"
#include "support/lowered_limits.hpp"
#include "support/system.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

namespace gpuconv {
namespace {

/// All back ends, in the order of preference for a GPU.
std::vector<backend::Backend> allBackends() {
    return {backend::cudaBackend(), backend::hipBackend(), backend::vulkanBackend(), backend::openClBackend(),
            backend::referenceBackend()};
}

/// The back ends that may have a CPU device, in order of preference. OpenCL comes first because its CPU
/// drivers are built for computing, and Vulkan's for drawing.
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

/// The devices of one back end, or the reason why it has none.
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

/// The device that an id names, or all the devices of a back end.
std::vector<Found> find(std::string_view id) {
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
    if (id == name) {
        return listing.devices;
    }
    std::vector<std::string_view> ids;
    for (const Found& found : listing.devices) {
        if (id == found.info.id) {
            return {found};
        }
        ids.emplace_back(found.info.id);
    }
    fail(ErrorCode::DeviceUnavailable, "there is no device '{}'; that back end has {}", id,
         fmt::join(ids, ", "));
}

/// Opens a device, or shares it if it is already open. A device stays open while anything refers to it.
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

/// Looks for a device that opens, and keeps the reason for each that it passes over.
class DeviceChoice {
public:
    /// `turn` is given for one of several processes, as in `deviceInTurn`.
    explicit DeviceChoice(std::optional<int> turn = std::nullopt) : turn_(turn) {}

    Device byDefault() {
        const std::optional<std::string> chosen = environmentVariable("GPUCONV_DEVICE");
        if (!chosen) {
            return best();
        }
        try {
            return named(*chosen);
        } catch (const Error& error) {
            fail(error.code(), "with GPUCONV_DEVICE={}: {}", *chosen, error.what());
        }
    }

    Device named(std::string_view id) {
        const std::vector<Found> devices = find(id);
        if (devices.size() == 1) {
            return open(devices.front());
        }
        for (const DeviceKind kind : {DeviceKind::Gpu, DeviceKind::Cpu}) {
            if (const std::optional<Device> device = firstThatOpens(devices, kind)) {
                return *device;
            }
        }
        giveUp();
    }

private:
    /// Opens the first GPU that works; failing that a CPU device, and failing that the `reference` device.
    /// Back ends after the first with a usable GPU are not even loaded.
    Device best() {
        std::vector<std::string> missing;
        for (const DeviceKind kind : {DeviceKind::Gpu, DeviceKind::Cpu}) {
            for (const backend::Backend& backend : kind == DeviceKind::Gpu ? allBackends() : cpuBackends()) {
                const Listing listing = list(backend);
                if (kind == DeviceKind::Gpu && listing.devices.empty()) {
                    missing.push_back(fmt::format("{}: {}", backend.name, listing.whyMissing));
                }
                if (const std::optional<Device> device = firstThatOpens(listing.devices, kind)) {
                    return *device;
                }
            }
        }
        causes_.insert(causes_.end(), missing.begin(), missing.end());
        return named("reference");
    }

    /// Tries the devices of one kind in order, starting at this process's turn if it has one. Returns nothing
    /// if none opens; but with a turn, it throws if there were usable devices and none of them opened.
    std::optional<Device> firstThatOpens(const std::vector<Found>& devices, DeviceKind kind) {
        std::vector<Found> candidates;
        for (const Found& found : devices) {
            // Turns count only the usable devices. Otherwise the process whose turn fell on an unusable one
            // would move on to the device of the next process.
            if (found.info.kind == kind &&
                (!turn_ || succeeds(found, [&] { found.backend.requireUsable(found.index); }))) {
                candidates.push_back(found);
            }
        }
        for (std::size_t tried = 0; tried < candidates.size(); ++tried) {
            const Found& found = candidates[(turn_.value_or(0) + tried) % candidates.size()];
            if (std::optional<Device> device; succeeds(found, [&] { device = open(found); })) {
                return device;
            }
        }
        if (turn_ && !candidates.empty()) {
            giveUp();
        }
        return std::nullopt;
    }

    /// Runs `step`, and returns whether it succeeded. A failure that another device need not share is added
    /// to `causes_`, and any other is thrown. Drivers report a busy or full GPU with any of the three codes
    /// below.
    template <class Step>
    bool succeeds(const Found& found, const Step& step) {
        try {
            step();
            return true;
        } catch (const Error& error) {
            if (error.code() != ErrorCode::DeviceUnavailable && error.code() != ErrorCode::DriverFailed &&
                error.code() != ErrorCode::OutOfMemory) {
                throw;
            }
            causes_.push_back(fmt::format("{} ({}): {}", found.info.id, found.info.name, error.what()));
            return false;
        }
    }

    Device open(const Found& found) const {
        const std::shared_ptr<runtime::OpenDevice> opened = openOnce(found);
        DeviceInfo info = found.info;
        info.whyFallback = fmt::format("{}", fmt::join(causes_, "\n"));
        info.compiler = opened->backend->compilerName();
        return makeDevice({opened, info, found.target});
    }

    [[noreturn]] void giveUp() const {
        fail(ErrorCode::DeviceUnavailable, "no device could be opened:\n{}", fmt::join(causes_, "\n"));
    }

    std::optional<int> turn_;
    std::vector<std::string> causes_; ///< Why each device or back end was passed over.
};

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

Device::Device(std::shared_ptr<const State> state) : state_(std::move(state)) {}

Device Device::open() {
    return DeviceChoice().byDefault();
}

Device Device::open(std::string_view id) {
    return DeviceChoice().named(id);
}

Device deviceInTurn(int turn) {
    return DeviceChoice(turn).byDefault();
}

Device Device::withLimits(std::string_view limits) const {
    auto state = std::make_shared<State>(*state_);
    state->info.limits = state->target.limits = lowered(state->info.limits, limits, "the list of limits");
    return Device(std::move(state));
}

const DeviceInfo& Device::info() const& {
    return state_->info;
}

void Device::synchronize() const {
    state_->open->backend->queue().wait();
}

} // namespace gpuconv
