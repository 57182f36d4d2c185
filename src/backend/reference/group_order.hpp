#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

namespace gpuconv::backend::reference {

/// Watches the work-groups of a relay, which hand data to each other through device memory.
///
/// The interpreter runs them one after the other, so any hand-over would seem to work. On a GPU, a store is
/// only sure to reach another work-group after five steps in this order: a barrier, a `Publish` and a `Count`
/// in the writer, and then an `Await` of that counter and a barrier in the reader.
class GroupOrder {
public:
    /// The address of an element or a counter.
    using Place = const void*;

    void startGroup(std::int64_t group);

    void barrier();
    void publish() { published_ = behindBarrier_; }
    void count(Place counter);
    void await(Place counter);

    /// These record an access, and tell whether the element's last store is sure to have arrived.
    bool read(Place element) const;
    bool write(Place element);

private:
    /// For each work-group, how many of its stores are meant, counted from its first.
    using Stores = std::map<std::int64_t, std::int64_t>;

    struct Store {
        std::int64_t group = 0;
        std::int64_t number = 0; ///< From 1, within its work-group.
    };

    static void add(Stores& to, const Stores& more);

    std::unordered_map<Place, Store> lastStores_;
    std::unordered_map<Place, Stores> releasedBy_; ///< What an `Await` of each counter makes visible.

    // Of the running work-group.
    std::int64_t group_ = 0;
    std::int64_t stores_ = 0;
    std::int64_t behindBarrier_ = 0;
    std::int64_t published_ = 0;
    Stores awaited_;
    Stores visible_;
};

} // namespace gpuconv::backend::reference
