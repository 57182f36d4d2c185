#include "backend/reference/race_detector.hpp"

#include <algorithm>

namespace gpuconv::backend::reference {

bool RaceDetector::precede(const Accesses& earlier, int thread) const {
    if (earlier.time < lastBarrier_ || (earlier.firstThread == thread && earlier.lastThread == thread)) {
        return true;
    }
    const auto sameSubgroup = [&](int other) { return other / subgroupSize_ == thread / subgroupSize_; };
    return earlier.time < time_ && sameSubgroup(earlier.firstThread) && sameSubgroup(earlier.lastThread);
}

bool RaceDetector::read(std::int64_t cell, int thread) {
    Accesses& reads = cells_[cell].reads;
    reads = reads.time < lastBarrier_
                ? Accesses{time_, thread, thread}
                : Accesses{time_, std::min(reads.firstThread, thread), std::max(reads.lastThread, thread)};
    return precede(cells_[cell].write, thread);
}

bool RaceDetector::write(std::int64_t cell, int thread) {
    const bool isOrdered = precede(cells_[cell].write, thread) && precede(cells_[cell].reads, thread);
    cells_[cell] = {.write = {time_, thread, thread}, .reads = {}};
    return isOrdered;
}

} // namespace gpuconv::backend::reference
