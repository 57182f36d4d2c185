#pragma once

#include "mpi/slabs.hpp"
#include "trials/fft_trial.hpp"

/// These run a plan on all ranks, in random slabs, and fail the test for a fault. They give its description.
namespace gpuconv::test {

/// Against the exact result.
std::string checkExactly(const trials::Trial& trial, unsigned seed);

/// With operations that use every index, arrays and a parameter, against the plan of one device.
std::string checkWithOperations(const trials::Trial& trial, unsigned seed);
std::string checkTransform(const trials::FftTrial& trial, unsigned seed);

} // namespace gpuconv::test
