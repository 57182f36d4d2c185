#include "support/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <string>
#include <utility>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace gpuconv::cli {

ProgressBar::ProgressBar(OffTerminal offTerminal)
    : isTerminal_(isatty(fileno(stderr)) != 0), offTerminal_(offTerminal) {}

void ProgressBar::show(double done, std::string_view note) {
    constexpr int width = 30;
    const int percent = static_cast<int>(100 * std::clamp(done, 0.0, 1.0));
    const bool isNewTenth = std::exchange(tenthsShown_, percent / 10) < percent / 10;
    if (isTerminal_ || (isNewTenth && offTerminal_ == OffTerminal::LinePerTenth)) {
        erase();
        fmt::print(stderr, "[{:<{}}] {:3}%  {}{}", std::string(percent * width / 100, '#'), width, percent,
                   note, isTerminal_ ? "" : "\n");
    }
}

void ProgressBar::erase() const {
    if (isTerminal_) {
        std::fputs("\r\033[K", stderr);
    }
}

} // namespace gpuconv::cli
