#pragma once

#include <algorithm>
#include <vector>

namespace gpuconv::fusion {

/// Keeps the `count` items of least `key`, sorted by it. Ties keep their order, and each key is computed
/// once.
template <class T, class Key>
void keepBest(std::vector<T>& items, std::size_t count, Key key) {
    std::vector<std::pair<double, std::size_t>> ranks;
    ranks.reserve(items.size());
    for (const T& item : items) {
        ranks.emplace_back(key(item), ranks.size());
    }
    std::ranges::sort(ranks);
    ranks.resize(std::min(count, ranks.size()));

    std::vector<T> best;
    best.reserve(ranks.size());
    for (const auto& rank : ranks) {
        best.push_back(std::move(items[rank.second]));
    }
    items = std::move(best);
}

/// Collects the `count` items with the fewest `cycles` among all that are added, the fastest first.
template <class T>
class BestFew {
public:
    explicit BestFew(std::size_t count) : count_(count) {}

    /// Whether an item with this many cycles would be kept.
    bool admits(double cycles) const { return items_.size() < count_ || cycles < items_.back().cycles; }

    void add(T item) {
        const auto place = std::ranges::upper_bound(items_, item.cycles, {}, &T::cycles);
        items_.insert(place, std::move(item));
        if (items_.size() > count_) {
            items_.pop_back();
        }
    }

    std::vector<T> list() && { return std::move(items_); }

private:
    std::size_t count_;
    std::vector<T> items_;
};

template <class T>
void sortUnique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace gpuconv::fusion
