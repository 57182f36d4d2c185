#pragma once

#include "commands/problem_options.hpp"

#include <filesystem>
#include <optional>
#include <string>

/// The subcommands. Each prints its result, and throws an exception whose message is one line for the user.
namespace gpuconv::cli {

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
