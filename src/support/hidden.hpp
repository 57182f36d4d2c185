#pragma once

/// For the state of a public class, which a shared library would otherwise export with it.
#if defined(__GNUC__) && !defined(_WIN32)
#define GPUCONV_HIDDEN __attribute__((visibility("hidden")))
#else
#define GPUCONV_HIDDEN
#endif
