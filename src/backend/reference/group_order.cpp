#include "backend/reference/group_order.hpp"

#include <algorithm>

namespace gpuconv::backend::reference {

void GroupOrder::add(Stores& to, const Stores& more) {
    for (const auto& [counter, group] : more) {
        to[counter] = std::max(to[counter], group);
    }
}

void GroupOrder::startGroup(std::int64_t group) {
    group_ = group;
    stores_ = behindBarrier_ = published_ = 0;
    awaited_.clear();
    visible_.clear();
}

void GroupOrder::barrier() {
    behindBarrier_ = stores_;
    add(visible_, awaited_);
    awaited_.clear();
}

/// A work-group that publishes also passes on what it has seen of the others.
void GroupOrder::count(Place counter) {
    if (published_ > 0) {
        add(releasedBy_[counter].passedOn, visible_);
        releasedBy_[counter].own[group_] = published_;
    }
}

void GroupOrder::await(Place counter) {
    add(awaited_, releasedBy_[counter].passedOn);
    awaited_[counter] = group_;
}

bool GroupOrder::read(Place element) const {
    const auto last = lastStores_.find(element);
    if (last == lastStores_.end() || last->second.group == group_) {
        return true;
    }
    const Store& store = last->second;
    return std::ranges::any_of(visible_, [&](const auto& seen) {
        const auto& own = releasedBy_.at(seen.first).own;
        return store.group < seen.second && own.contains(store.group) && own.at(store.group) >= store.number;
    });
}

bool GroupOrder::write(Place element) {
    const bool isOrdered = read(element);
    lastStores_[element] = {group_, ++stores_};
    return isOrdered;
}

} // namespace gpuconv::backend::reference
