#pragma once

/// `GPUCONV_HIDDEN` keeps a class out of a shared library's exports. It marks the nested state of a public
/// class, which would otherwise be exported with that class.
#if defined(__GNUC__) && !defined(_WIN32)
#define GPUCONV_HIDDEN __attribute__((visibility("hidden")))
#else
#define GPUCONV_HIDDEN
#endif
