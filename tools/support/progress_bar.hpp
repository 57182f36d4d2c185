#pragma once

#include <string_view>

namespace gpuconv::cli {

/// A bar on standard error. On a terminal it is redrawn in place.
class ProgressBar {
public:
    enum class OffTerminal { LinePerTenth, Nothing };

    explicit ProgressBar(OffTerminal offTerminal = OffTerminal::LinePerTenth);

    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase(); }

    /// `done` runs from 0 to 1.
    void show(double done, std::string_view note);

    /// Makes way for other output, until the next `show`.
    void erase() const;

private:
    bool isTerminal_;
    OffTerminal offTerminal_;
    int tenthsShown_ = 0;
};

} // namespace gpuconv::cli
