#ifndef GPUCONV_EXPORT_H
#define GPUCONV_EXPORT_H

/* Marks what a shared library exports. */
#if defined(_WIN32) && defined(gpuconv_EXPORTS)
#define GPUCONV_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define GPUCONV_API __attribute__((visibility("default")))
#else
#define GPUCONV_API
#endif

#if defined(_WIN32) && defined(gpuconv_mpi_EXPORTS)
#define GPUCONV_MPI_API __declspec(dllexport)
#else
#define GPUCONV_MPI_API GPUCONV_API
#endif

#endif
