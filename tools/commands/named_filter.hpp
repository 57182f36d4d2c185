#pragma once

#include "commands/problem_options.hpp"
#include "files/array.hpp"

#include <optional>
#include <string_view>
#include <vector>

namespace gpuconv::cli {

/// A kernel that the command line names in place of a file: "gaussian:SIGMA" or "box:N". Sizes with commas
/// between them are for one axis each.
class NamedFilter {
public:
    /// Nothing if the text does not start with such a name and a colon. Sizes that are no numbers are
    /// refused.
    static std::optional<NamedFilter> parse(std::string_view text);

    /// A separable kernel along the user's axes, or else along all of the input's time or space.
    Array kernelFor(const ArrayInfo& input, const ProblemOptions& problem) const;

private:
    std::vector<double> tapsOf(double size) const;

    bool isGaussian_ = false;
    std::vector<double> sizes_;
};

} // namespace gpuconv::cli
