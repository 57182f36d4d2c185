#include "backend/reference/group_order.hpp"

#include <algorithm>

namespace gpuconv::backend::reference {

void GroupOrder::add(Stores& to, const Stores& more) {
    for (const auto& [group, count] : more) {
        to[group] = std::max(to[group], count);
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
        add(releasedBy_[counter], visible_);
        releasedBy_[counter][group_] = published_;
    }
}

void GroupOrder::await(Place counter) {
    add(awaited_, releasedBy_[counter]);
}

bool GroupOrder::read(Place element) const {
    const auto last = lastStores_.find(element);
    if (last == lastStores_.end() || last->second.group == group_) {
        return true;
    }
    const auto seen = visible_.find(last->second.group);
    return seen != visible_.end() && seen->second >= last->second.number;
}

bool GroupOrder::write(Place element) {
    const bool isOrdered = read(element);
    lastStores_[element] = {group_, ++stores_};
    return isOrdered;
}

} // namespace gpuconv::backend::reference
