#include "runtime/plan_cache.hpp"

#include "backend/fork.hpp"

namespace gpuconv::runtime {

namespace {

/// Without a limit, the entries together take at most this fraction of a device's memory.
constexpr double defaultShare = 1.0 / 8;

/// The bytes that are counted for an entry itself, which keeps the number of entries bounded too.
constexpr std::int64_t entryBytes = 16 << 10;

/// Without a limit, the cache has at most this many entries.
constexpr std::size_t mostEntries = 4096;

} // namespace

CacheKey::CacheKey(const Device& device, std::string_view kind) {
    constexpr std::size_t usualBytes = 512;
    bytes_.reserve(usualBytes);
    const auto& state = stateOf(device);
    const auto& [sharedBytes, threads, registers, memoryBytes, allocationBytes, float64, int64] =
        state.info.limits;
    add(kind, state.open.get(), state.chooser ? &state : nullptr, sharedBytes, threads, registers,
        memoryBytes, allocationBytes, float64, int64);
}

std::shared_ptr<const void> PlanCache::get(const Device& device, const CacheKey& key, Kind kind,
                                           const std::function<Held()>& make) {
    backend::refuseInheritedDrivers(); // A thread of the parent may have held the lock.
    Entries dropped;
    std::unique_lock lock(mutex_);
    if (const auto found = byKey_.find(key.bytes()); found != byKey_.end()) {
        info_.hits += kind == Kind::Plan ? 1 : 0;
        entries_.splice(entries_.begin(), entries_, found->second);
        return found->second->held.object;
    }
    if (const auto found = underWay_.find(key.bytes()); found != underWay_.end()) {
        const auto result = found->second;
        info_.hits += kind == Kind::Plan ? 1 : 0;
        lock.unlock();
        return result.get();
    }

    Held held;
    std::packaged_task<std::shared_ptr<const void>()> task([&] { return (held = make()).object; });
    const std::shared_future result = task.get_future();
    underWay_.emplace(key.bytes(), result);
    lock.unlock();
    task();
    lock.lock();
    underWay_.erase(key.bytes());

    result.get(); // It throws what `make` threw.
    info_.misses += kind == Kind::Plan ? 1 : 0;
    held.bytes += entryBytes + std::ssize(key.bytes());
    entries_.push_front({key.bytes(), held, kind, static_cast<double>(device.info().limits.memoryBytes)});
    byKey_.emplace(entries_.front().key, entries_.begin());
    trim(dropped);
    lock.unlock();
    return held.object;
}

void PlanCache::resize(const CacheKey& key, std::int64_t bytes) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    if (const auto found = byKey_.find(key.bytes()); found != byKey_.end()) {
        found->second->held.bytes = bytes + entryBytes;
        trim(dropped);
    }
}

void PlanCache::trim(Entries& dropped) {
    double share = 0;
    std::size_t kept = 0;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
        const double room =
            info_.limit ? static_cast<double>(*info_.limit) : defaultShare * entry->deviceBytes;
        const double more = static_cast<double>(entry->held.bytes) / room;
        if (share + more <= 1 && (info_.limit || kept < mostEntries)) {
            share += more;
            ++kept;
            ++entry;
        } else {
            byKey_.erase(entry->key);
            dropped.splice(dropped.end(), entries_, entry++);
        }
    }
}

CacheInfo PlanCache::info() {
    backend::refuseInheritedDrivers();
    const std::scoped_lock lock(mutex_);
    CacheInfo info = info_;
    for (const Entry& entry : entries_) {
        info.plans += entry.kind == Kind::Plan ? 1 : 0;
        info.bytes += entry.held.bytes;
    }
    return info;
}

void PlanCache::setLimit(std::optional<std::int64_t> bytes) {
    backend::refuseInheritedDrivers();
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    info_.limit = bytes;
    trim(dropped);
}

void PlanCache::clear() {
    if (backend::hasInheritedDrivers()) {
        return; // The memory is the parent's.
    }
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    byKey_.clear();
    dropped.swap(entries_);
}

/// It is never destroyed, because at exit the drivers may have shut down before it.
PlanCache& planCache() {
    static auto* const cache = new PlanCache;
    return *cache;
}

} // namespace gpuconv::runtime
