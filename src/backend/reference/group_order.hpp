#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

namespace gpuconv::backend::reference {

/// Finds races between the work-groups of a relay: a launch that runs several passes, whose work-groups hand
/// data to each other through device memory.
///
/// The interpreter runs work-groups one after the other, so any hand-over would seem to work. On a GPU, a
/// store is only sure to reach another work-group after five steps in this order: a barrier, a `Publish` and
/// a `Count` in the writer, and then an `Await` of that counter and a barrier in the reader.
class GroupOrder {
public:
    /// The address of an element or a counter.
    using Place = const void*;

    void startGroup(std::int64_t group);

    /// These record the steps of a hand-over, as the running work-group takes them.
    void barrier();
    void publish() { published_ = behindBarrier_; }
    void count(Place counter);
    void await(Place counter);

    /// These tell whether the running work-group is sure to see the element's last store. `write` also
    /// records a new store.
    bool read(Place element) const;
    bool write(Place element);

private:
    /// A set of stores. It maps a counter to a work-group's number, which stands for all that the work-groups
    /// before that one have released through the counter.
    using Stores = std::map<Place, std::int64_t>;

    /// What an `Await` of a counter makes visible.
    struct Release {
        std::unordered_map<std::int64_t, std::int64_t> own; ///< The first so many stores of each work-group.
        Stores passedOn;                                    ///< What those had seen of others.
    };

    struct Store {
        std::int64_t group = 0;
        std::int64_t number = 0; ///< The store's position among those of its work-group, from 1.
    };

    static void add(Stores& to, const Stores& more);

    std::unordered_map<Place, Store> lastStores_;
    std::unordered_map<Place, Release> releasedBy_;

    // The state of the running work-group.
    std::int64_t group_ = 0;
    std::int64_t stores_ = 0;        ///< How many stores it has made.
    std::int64_t behindBarrier_ = 0; ///< How many of its stores came before its last barrier.
    std::int64_t published_ = 0;     ///< How many of its stores its last `Publish` covered.
    Stores awaited_;                 ///< The stores of others that it has awaited since its last barrier.
    Stores visible_;                 ///< The stores of others that all its threads are sure to see.
};

} // namespace gpuconv::backend::reference
