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

    bool isWritten(std::int64_t cell) const { return cells_[cell].write.time >= groupStart_; }

    /// These record an access, and tell whether it is free of races.
    bool read(std::int64_t cell, int thread);
    bool write(std::int64_t cell, int thread);

private:
    /// The accesses of one kind since the last barrier: their latest time, and the range of their threads.
    struct Accesses {
        std::int64_t time = 0;
        int firstThread = 0;
        int lastThread = 0;
    };

    struct Cell {
        Accesses write;
        Accesses reads;
    };

    bool precede(const Accesses& earlier, int thread) const;

    std::vector<Cell> cells_;
    int subgroupSize_;
    std::int64_t time_ = 0;
    std::int64_t lastBarrier_ = 0;
    std::int64_t groupStart_ = 0;
};

} // namespace gpuconv::backend::reference
