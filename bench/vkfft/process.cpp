#include "vkfft/process.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

namespace gpuconv::bench::vkfft {

namespace {

std::string whyItEnded(int status, const Job& job) {
    if (!WIFSIGNALED(status)) {
        return fmt::format("its process ended with status {}", WEXITSTATUS(status));
    }
    return WTERMSIG(status) == SIGALRM ? fmt::format("no answer in {} s", job.seconds)
                                       : fmt::format("its process ended on signal {}", WTERMSIG(status));
}

} // namespace

Reply Process::ask(const Job& job) {
    if (id_ == 0) {
        start();
    }
    Reply reply;
    if (send(socket_, &job, sizeof job, MSG_NOSIGNAL) != sizeof job ||
        recv(socket_, &reply, sizeof reply, MSG_WAITALL) != sizeof reply) {
        return {.failure = toText(whyItEnded(finish(), job))};
    }
    if (reply.failed()) {
        finish();
    }
    return reply;
}

void Process::start() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot make a socket for VkFFT's worker");
    }
    std::vector<char*> arguments(command_.size() + 1);
    std::ranges::transform(command_, arguments.begin(), [](std::string& word) { return word.data(); });

    // VkFFT prints the whole source of a kernel that does not compile.
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], channel);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t id = 0;
    const int error = posix_spawn(&id, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);

    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        throw std::system_error(error, std::generic_category(), "cannot start " + command_.front());
    }
    id_ = id;
    socket_ = ends[0];
}

int Process::finish() {
    int status = 0;
    if (id_ != 0) {
        close(socket_);
        waitpid(id_, &status, 0);
        id_ = 0;
    }
    return status;
}

} // namespace gpuconv::bench::vkfft
