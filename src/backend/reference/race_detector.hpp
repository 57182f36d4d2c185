#pragma once

#include <cstdint>
#include <vector>

namespace gpuconv::backend::reference {

/// Watches a work-group's accesses to shared memory. Two accesses to a cell by different threads, one of them
/// a write, race unless a barrier that both threads share lies between them.
class RaceDetector {
public:
    RaceDetector(std::int64_t cells, int subgroupSize) : cells_(cells), subgroupSize_(subgroupSize) {}

    void barrier() { lastBarrier_ = ++time_; }
    void subgroupBarrier() { ++time_; }

    /// Shared memory holds nothing when a work-group starts.
    void startGroup() {
        barrier();
        groupStart_ = time_;
    }

    /// Whether the running work-group has written the cell. A cell is one element of the shared buffer.
    bool isWritten(std::int64_t cell) const { return cells_[cell].write.time >= groupStart_; }

    /// These record an access, and tell whether it is free of races.
    bool read(std::int64_t cell, int thread);
    bool write(std::int64_t cell, int thread);

private:
    /// The reads or the write of a cell since the last full barrier: their latest time, and the range of
    /// their threads.
    struct Accesses {
        std::int64_t time = 0;
        int firstThread = 0;
        int lastThread = 0;
    };

    struct Cell {
        Accesses write;
        Accesses reads;
    };

    /// Whether earlier accesses are sure to come before an access that `thread` makes now.
    bool precede(const Accesses& earlier, int thread) const;

    std::vector<Cell> cells_;
    int subgroupSize_;
    std::int64_t time_ = 0;        ///< Goes up by 1 at each barrier of either kind.
    std::int64_t lastBarrier_ = 0; ///< The time of the last barrier of the whole work-group.
    std::int64_t groupStart_ = 0;  ///< The time at which the running work-group started.
};

} // namespace gpuconv::backend::reference
