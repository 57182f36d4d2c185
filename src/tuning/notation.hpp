#pragma once

#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"

#include <string>
#include <string_view>

/// Problems and schedules as the tuning file writes them. All of this is part of that file's format.
namespace gpuconv::tuning {

/// What the speed of a simplified problem's plans depends on.
std::string keyOf(const fusion::CanonicalProblem& problem);

/// Such as "fft 1 256 pass complex 1 16 1 16 whole 4 1 1 1 threads 64 14 end".
std::string textOf(const fusion::Schedule& schedule);

/// None if the text is not of that form. What it gives need not suit any problem.
std::optional<fusion::Schedule> parseSchedule(std::string_view text);

} // namespace gpuconv::tuning
