#pragma once

// HIP's headers, for whichever platform the build has chosen.

#ifdef __HIP_PLATFORM_NVIDIA__
#include "backend/hip/newer_cuda.hpp"
#elif !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier)
#endif

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
