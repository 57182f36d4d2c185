#pragma once

#include <string_view>

namespace gpuconv::cli {

/// A bar on standard error. On a terminal it is redrawn in place; elsewhere it is a line for each tenth.
class ProgressBar {
public:
    ProgressBar();

    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// `done` runs from 0 to 1.
    void show(double done, std::string_view note);

    /// Makes way for other output, until the next `show`.
    void erase() const;

private:
    bool isTerminal_;
    int tenthsShown_ = 0;
};

} // namespace gpuconv::cli
