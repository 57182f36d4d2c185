#pragma once

#include "vkfft/job.hpp"

#include <sys/types.h>

namespace gpuconv::bench::vkfft {

/// A worker. It starts with its first job, and starts afresh after a failure, which may have spoilt its
/// context.
class Process {
public:
    explicit Process(std::vector<std::string> command) : command_(std::move(command)) {}
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { finish(); }

    /// A crash or a timeout is a failed reply.
    Reply ask(const Job& job);

private:
    void start();

    /// Waits for the worker's end, and gives its status.
    int finish();

    std::vector<std::string> command_;
    pid_t id_ = 0;
    int socket_ = -1;
};

} // namespace gpuconv::bench::vkfft
