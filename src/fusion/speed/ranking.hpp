#pragma once

#include <algorithm>
#include <vector>

namespace gpuconv::fusion {

/// Keeps those of least key, in its order.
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

template <class T>
void sortUnique(std::vector<T>& items) {
    std::ranges::sort(items);
    items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace gpuconv::fusion
