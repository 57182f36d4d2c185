// Stands in for hiprtc, as far as being found takes.

#include "succeeds.hpp"

extern "C" {
SUCCEEDS(hiprtcGetErrorString)
SUCCEEDS(hiprtcCreateProgram)
SUCCEEDS(hiprtcDestroyProgram)
SUCCEEDS(hiprtcCompileProgram)
SUCCEEDS(hiprtcGetProgramLogSize)
SUCCEEDS(hiprtcGetProgramLog)
SUCCEEDS(hiprtcGetCodeSize)
SUCCEEDS(hiprtcGetCode)
}
