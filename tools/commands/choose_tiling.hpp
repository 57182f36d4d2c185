#pragma once

#include "commands/job.hpp"
#include "files/tiling.hpp"

namespace gpuconv::cli {

struct BlockLimits {
    /// The numbers that a block, and what it gives, should hold at most.
    std::int64_t numbers = 0;

    /// The channels of a pixel or frame of the output file, which stay together.
    std::int64_t channels = 1;

    /// The input's and the result's last axis have an alpha channel that the job does not know of.
    bool hasAlpha = false;

    bool isInputColumnMajor = false;
};

/// Cuts a job's axes, from the first on, until a block is small enough. A job that is small has one block.
///
/// A block passes the limit where a smaller one would be slow: it is two to four times as long as the kernel,
/// and not so thin that the files are read or written a few numbers at a time.
Tiling chooseTiling(const Job& job, const BlockLimits& limits);

} // namespace gpuconv::cli
