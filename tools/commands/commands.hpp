#pragma once

#include <gpuconv/convolution_spec.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// The subcommands. Each prints its result, and throws an exception whose message is one line for the user.
namespace gpuconv::cli {

/// What every subcommand that plans a convolution takes.
struct ProblemOptions {
    Mode mode = Mode::Full;
    std::vector<int> axes; ///< Empty for the default.
    std::string device;    ///< Empty for the default.
};

struct ConvolveOptions {
    std::filesystem::path input;
    std::filesystem::path kernel;
    std::filesystem::path output;
    ProblemOptions problem;
    bool describe = false;
};

enum class PlanPart { Passes, Source };

struct PlanOptions {
    Shape input;
    Shape kernel;
    Type type = Type::Float32;
    std::optional<Type> kernelType;
    ProblemOptions problem;
    bool inPlace = false;
    std::string target; ///< Empty to plan on a device.
    std::optional<PlanPart> only;
};

struct CheckOptions {
    std::string device; ///< Empty for the default.
    double seconds = 60;
    std::optional<unsigned> onlyCase;
};

void runDevices();
void runCheck(const CheckOptions& options);
void runConvolve(const ConvolveOptions& options);
void runPlan(const PlanOptions& options);

} // namespace gpuconv::cli
