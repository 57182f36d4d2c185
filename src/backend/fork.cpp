#include "backend/fork.hpp"

#include "support/fail.hpp"
#include "support/system.hpp"

#include <atomic>

namespace gpuconv::backend {

namespace {

std::atomic<bool> isWatching = false;

/// This needs no lock: it is written only just after a fork, while the child has a single thread.
bool isForkedChild = false;

} // namespace

void watchForFork() {
    if (!isWatching.exchange(true)) {
        callInForkedChild([] { isForkedChild = true; });
    }
}

bool hasInheritedDrivers() {
    return isForkedChild;
}

void refuseInheritedDrivers() {
    if (isForkedChild) {
        fail(ErrorCode::InvalidState,
             "this process was forked from one that had already used a device, and drivers do not survive a "
             "fork; start it with spawn, as multiprocessing.get_context('spawn') does in Python, or fork "
             "before the first call of gpuconv");
    }
}

} // namespace gpuconv::backend
