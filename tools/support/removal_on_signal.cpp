#include "support/removal_on_signal.hpp"

#ifndef _WIN32
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <csignal>
#endif

namespace gpuconv::cli {

#ifdef _WIN32

// Windows cannot remove a file that is open.
RemovalOnSignal::RemovalOnSignal(const std::filesystem::path& /*path*/) {}
RemovalOnSignal::~RemovalOnSignal() = default;

#else

namespace {

constexpr std::array endingSignals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXCPU, SIGXFSZ};

// A handler may run on any thread at any time, so what it reads is never freed.
std::array<char, PATH_MAX> pathToRemove{};
std::array<struct sigaction, endingSignals.size()> earlierActions{};

bool isIgnored(int signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    return action.sa_handler == SIG_IGN;
}

/// What `nohup` or a shell asked for. A driver's compiler may later hide that behind handlers of its own.
const auto wasIgnoredAtStart = [] {
    std::array<bool, endingSignals.size()> ignored{};
    std::ranges::transform(endingSignals, ignored.begin(), isIgnored);
    return ignored;
}();

void removeAndEnd(int signal) {
    unlink(pathToRemove.data());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

RemovalOnSignal::RemovalOnSignal(const std::filesystem::path& path) {
    pathToRemove[path.native().copy(pathToRemove.data(), pathToRemove.size() - 1)] = '\0';

    struct sigaction action{};
    action.sa_handler = removeAndEnd;
    for (std::size_t i = 0; i < endingSignals.size(); ++i) {
        sigaction(endingSignals[i], nullptr, &earlierActions[i]);
        if (!wasIgnoredAtStart[i] && !isIgnored(endingSignals[i])) {
            sigaction(endingSignals[i], &action, nullptr);
        }
    }
}

RemovalOnSignal::~RemovalOnSignal() {
    for (std::size_t i = 0; i < endingSignals.size(); ++i) {
        sigaction(endingSignals[i], &earlierActions[i], nullptr);
    }
}

#endif

} // namespace gpuconv::cli
