#include "distributed/summary.hpp"

#include "spec/checked_arrays.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <sstream>

namespace gpuconv::distributed {
namespace {

using fusion::Axis;
using fusion::Line;
using fusion::Problem;

std::string textOf(const Line& line) {
    return fmt::format("({} from {} in {}..{}, boundary {}, period {}, order {} {})", line.count, line.first,
                       line.support.low, line.support.high, static_cast<int>(line.boundary), line.period,
                       line.rotation, line.oddSide);
}

/// Describes a function by a hash of its floating-point operations and constants. Its integers are left out,
/// since they hold the strides of its arrays, which may differ between ranks.
std::string textOf(const std::shared_ptr<const fusion::Function>& function) {
    if (!function) {
        return "absent";
    }
    std::uint64_t hash = 0;
    function->forEachNode([&](const fusion::Node& node) {
        if (node.isReal()) {
            hash = (std::rotl(hash, 23) + static_cast<std::uint64_t>(node.op) +
                    std::bit_cast<std::uint64_t>(node.real)) *
                   0x100000001B3;
        }
    });
    return fmt::format("the formula {:016x}", hash);
}

} // namespace

std::string summaryOf(const CheckedSpec& spec, std::optional<int> pieces) {
    const Problem& problem = spec.job.problem;
    constexpr std::array kinds{"a convolution", "a filter", "a forward transform", "an inverse transform"};
    std::vector<std::string> lines{fmt::format("the plan is {}{}", kinds[static_cast<int>(problem.kind)],
                                               problem.correlates ? " that correlates" : "")};

    for (const auto& [name, array] :
         {std::pair("input", fusion::inputArray), std::pair("kernel", fusion::filterArray),
          std::pair("output", fusion::outputArray)}) {
        const fusion::Operand& operand = problem.*array.operand;
        lines.push_back(fmt::format("the {} is {}{} of shape {}", name, operand.isPlanar ? "planar " : "",
                                    nameOf(operand.type), shapeOf(problem, array)));
    }
    lines.push_back(
        fmt::format("the arithmetic is {}", nameOf(problem.isReal ? realOf(problem.type) : problem.type)));
    lines.push_back(fmt::format("the scale is {}", problem.scale));
    lines.push_back(
        fmt::format("the constant is {}{:+}i", problem.input.constant.real(), problem.input.constant.imag()));
    lines.push_back(fmt::format("the matrix is {} by {}, of form {}, without {}", problem.mix.rows,
                                problem.mix.columns, static_cast<int>(problem.mix.form), problem.mix.absent));
    for (const Axis& axis : problem.axes) {
        lines.push_back(fmt::format("axis {} is of kind {}, with input {}, kernel {}, output {}, grid {}, "
                                    "symmetry {} and odd entries {}",
                                    axis.label, static_cast<int>(axis.kind), textOf(axis.input),
                                    textOf(axis.filter), textOf(axis.output), axis.grid, axis.isSymmetric,
                                    axis.oddEntries));
    }
    lines.push_back(fmt::format("the load is {}", textOf(problem.input.function)));
    lines.push_back(fmt::format("the spectral step is {}", textOf(problem.onSpectrum)));
    lines.push_back(fmt::format("the store is {}", textOf(problem.output.function)));
    lines.push_back(pieces ? fmt::format("the pieces are {}", *pieces) : "the pieces are the default");
    return fmt::format("{}", fmt::join(lines, "\n"));
}

void requireSameSummary(const std::string& own, const std::string& ofFirstRank) {
    std::istringstream here(own);
    std::istringstream there(ofFirstRank);
    for (std::string ours, theirs; std::getline(here, ours) && std::getline(there, theirs);) {
        if (ours != theirs) {
            fail(invalid, "the specs disagree: here {}, but on rank 0 {}", ours, theirs);
        }
    }
}

} // namespace gpuconv::distributed
