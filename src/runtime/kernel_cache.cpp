#include "runtime/kernel_cache.hpp"

#include "runtime/counters.hpp"

#include <gpuconv/error.hpp>

#include <fmt/format.h>

namespace gpuconv::runtime {

namespace {

std::string keyOf(const backend::KernelSource& source) {
    return fmt::format("{} {} {}\n{}", source.name, source.threads, source.sharedBytes, source.text);
}

/// Loads a binary from the disk cache. Returns null if the driver refuses the binary, as it may after an
/// update that left its version alone. `KernelRejected` is passed on, since a new compile would not help.
std::unique_ptr<backend::Kernel> tryLoad(backend::Device& device, const backend::KernelSource& source,
                                         const backend::Binary& binary) {
    try {
        return device.load(source, binary);
    } catch (const backend::KernelRejected&) {
        throw;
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
    const std::string key = keyOf(source) + device_.variantOf(source);

    // Unloading a kernel waits for the device, so this is declared first, to die after the lock is released.
    Outcome evicted;
    std::unique_lock lock(mutex_);

    if (const auto found = byKey_.find(key); found != byKey_.end()) {
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->outcome.get();
    }
    if (const auto found = underWay_.find(key); found != underWay_.end()) {
        const Outcome result = found->second;
        lock.unlock();
        return result.get();
    }

    std::packaged_task<SharedKernel()> task([&] { return loadOrCompile(source, key); });
    const Outcome result = task.get_future();
    underWay_.emplace(key, result);

    lock.unlock();
    task();
    lock.lock();

    underWay_.erase(key);

    // A rejection is cached like a kernel. Any other failure is thrown from here, so the next call retries.
    try {
        result.get();
    } catch (const backend::KernelRejected&) { // NOLINT(bugprone-empty-catch)
    }
    evicted = keep(key, result);
    return result.get();
}

KernelCache::SharedKernel KernelCache::loadOrCompile(const backend::KernelSource& source,
                                                     const std::string& key) {
    ++counters().kernels;
    DiskCache* const stored = disk();
    if (stored == nullptr) {
        return device_.compileAndLoad(source, nullptr);
    }

    const std::string diskKey = fmt::format("{}\n{}", device_.compilerIdentity(), key);
    if (const auto binary = stored->find(diskKey)) {
        if (auto kernel = tryLoad(device_, source, *binary)) {
            return kernel;
        }
    }

    // A binary that the driver rejects is stored too: the next process then learns that without compiling.
    backend::Binary binary;
    const auto store = [&] {
        if (!binary.empty()) {
            stored->store(diskKey, binary);
        }
    };
    try {
        SharedKernel kernel = device_.compileAndLoad(source, &binary);
        store();
        return kernel;
    } catch (const backend::KernelRejected&) {
        store();
        throw;
    }
}

KernelCache::Outcome KernelCache::keep(const std::string& key, const Outcome& outcome) {
    entries_.push_front({key, outcome});
    byKey_.emplace(entries_.front().key, entries_.begin());
    if (entries_.size() <= capacity_) {
        return {};
    }

    Outcome evicted = std::move(entries_.back().outcome);
    byKey_.erase(entries_.back().key);
    entries_.pop_back();
    return evicted;
}

} // namespace gpuconv::runtime
