#include "backend/module_api/graph_shares.hpp"

#include <list>
#include <mutex>

namespace gpuconv::backend::module_api {

namespace {

struct Shares {
    const Context* context; ///< Only compared. A handle would not do, since the driver uses those again.
    Owners owners;
};

/// The driver tells of a graph's end on a thread that may not free device memory, so the shares wait in
/// `dead` for the next call that may.
struct AllShares {
    std::mutex mutex;
    std::list<Shares> live;
    std::list<Shares> dead;
};

/// Never destroyed: graphs may die at any time during exit.
AllShares& allShares() {
    static auto* const all = new AllShares;
    return *all;
}

void endShares(void* data) {
    const std::unique_ptr<std::list<Shares>::iterator> shares(
        static_cast<std::list<Shares>::iterator*>(data));
    AllShares& all = allShares();
    const std::scoped_lock lock(all.mutex);
    all.dead.splice(all.dead.end(), all.live, *shares);
}

} // namespace

void giveToGraph(const Context& context, StreamHandle stream, Owners owners) {
    AllShares& all = allShares();
    std::unique_lock lock(all.mutex);
    auto* const shares = new auto(all.live.insert(all.live.end(), {&context, std::move(owners)}));
    lock.unlock();
    context.check(context.callAfterGraph(stream, endShares, shares), "keep a plan for a graph");
}

void dropSharesOfDeadGraphs(const Context& context) {
    std::list<Shares> dropped; // Declared first, to die after the lock is released.
    AllShares& all = allShares();
    const std::scoped_lock lock(all.mutex);
    for (auto shares = all.dead.begin(); shares != all.dead.end();) {
        const auto next = std::next(shares);
        if (shares->context == &context) {
            dropped.splice(dropped.end(), all.dead, shares);
        }
        shares = next;
    }
}

} // namespace gpuconv::backend::module_api
