#pragma once

#include "cli/fixtures.hpp"
#include "cli/scratch.hpp"
#include "files/formats.hpp"
#include "support/catch.hpp"

#include <fmt/format.h>

/// What the tests of the command and of its files share.
namespace gpuconv::cli::test {

void saveFloats(const std::string& name, const Shape& shape, const Numbers& numbers);

/// As a WAV file of floats.
void saveSound(const std::string& name, int channels, const Numbers& samples, int rate = 8000);

/// Runs `gpuconv convolve`, which must print `warning` if there is one, and otherwise nothing.
Array convolve(std::string_view arguments, const std::string& output = "out.npy",
               std::string_view warning = "");

void checkResult(const Array& result, const Shape& shape, const Numbers& expected, double tolerance = 2e-3);

/// Runs `gpuconv convolve`. One line names the cause, and no file is made or changed.
void checkRefused(std::string_view arguments, std::string_view cause, std::string_view prefix = "");

/// Saves a file, and reads it as the command does.
Array read(const std::string& name, std::string_view contents);

void checkArray(const Array& array, const Shape& shape, const Numbers& numbers);

/// Empty if the file is read.
std::string refusalOf(const std::string& name, std::string_view contents);

void checkUnreadable(const std::string& name, std::string_view contents, std::string_view cause);

} // namespace gpuconv::cli::test
