#include "runtime/kernel_cache.hpp"

#include <gpuconv/error.hpp>

#include <fmt/format.h>

namespace gpuconv::runtime {

namespace {

std::string keyOf(const backend::KernelSource& source) {
    return fmt::format("{} {} {}\n{}", source.name, source.threads, source.sharedBytes, source.text);
}

/// Null if the driver refuses the binary, as it may after an update that left its version alone.
std::unique_ptr<backend::Kernel> tryLoad(backend::Device& device, const backend::KernelSource& source,
                                         const backend::Binary& binary) {
    try {
        return device.load(source, binary);
    } catch (const Error&) {
        return nullptr;
    }
}

} // namespace

KernelCache::KernelCache(backend::Device& device, const std::optional<std::filesystem::path>& folder,
                         std::size_t capacity)
    : device_(device), capacity_(capacity) {
    if (folder) {
        disk_.emplace(*folder);
    }
}

std::shared_ptr<const backend::Kernel> KernelCache::get(const backend::KernelSource& source) {
    const std::string key = keyOf(source);

    // Unloading a kernel waits for the device, so this is declared first, to die after the lock is released.
    SharedKernel evicted;
    std::unique_lock lock(mutex_);

    if (const auto found = byKey_.find(key); found != byKey_.end()) {
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->kernel;
    }
    if (const auto found = underWay_.find(key); found != underWay_.end()) {
        const std::shared_future<SharedKernel> result = found->second;
        lock.unlock();
        return result.get();
    }

    std::packaged_task<SharedKernel()> task([&] { return loadOrCompile(source, key); });
    const std::shared_future<SharedKernel> result = task.get_future();
    underWay_.emplace(key, result);

    lock.unlock();
    task();
    lock.lock();

    underWay_.erase(key);
    evicted = keep(key, result.get());
    return result.get();
}

KernelCache::SharedKernel KernelCache::loadOrCompile(const backend::KernelSource& source,
                                                     const std::string& key) {
    DiskCache* const stored = disk();
    if (stored == nullptr) {
        return device_.load(source, device_.compile(source));
    }

    const std::string diskKey = fmt::format("{}\n{}", device_.compilerIdentity(), key);
    if (const auto binary = stored->find(diskKey)) {
        if (auto kernel = tryLoad(device_, source, *binary)) {
            return kernel;
        }
    }

    const backend::Binary binary = device_.compile(source);
    SharedKernel kernel = device_.load(source, binary);
    stored->store(diskKey, binary);
    return kernel;
}

KernelCache::SharedKernel KernelCache::keep(const std::string& key, const SharedKernel& kernel) {
    entries_.push_front({key, kernel});
    byKey_.emplace(entries_.front().key, entries_.begin());
    if (entries_.size() <= capacity_) {
        return nullptr;
    }

    SharedKernel evicted = std::move(entries_.back().kernel);
    byKey_.erase(entries_.back().key);
    entries_.pop_back();
    return evicted;
}

} // namespace gpuconv::runtime
