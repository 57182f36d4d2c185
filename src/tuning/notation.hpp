#pragma once

#include "fusion/plan/schedule.hpp"
#include "fusion/problem/problem.hpp"

#include <string>
#include <string_view>

/// Problems and schedules as the tuning file writes them. All of this is part of that file's format.
namespace gpuconv::tuning {

/// A problem's key in the tuning file. It spells out what the speed of the problem's plans depends on, such
/// as types, lengths and strides, so problems with equal keys share a schedule.
std::string keyOf(const fusion::CanonicalProblem& problem);

/// A schedule as text, such as "fft 1 256 pass complex 1 16 1 16 whole 4 1 1 1 threads 64 14 end".
///
/// The method and the transform lengths come first. Each pass then has the kind of its first butterfly; an
/// axis and a radix for each factor; its tile's kind, lines, inputs, outputs and filters; and its threads and
/// resident work-groups. A relay adds "relay" and its lead before "end".
std::string textOf(const fusion::Schedule& schedule);

/// The inverse of `textOf`; empty if the text is not of that form. The schedule need not suit any problem, so
/// check it with `isLegal`.
std::optional<fusion::Schedule> parseSchedule(std::string_view text);

} // namespace gpuconv::tuning
