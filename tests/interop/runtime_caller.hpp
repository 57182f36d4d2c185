#pragma once

// A program on the CUDA runtime or on HIP's. The two differ in the prefix of their names.

#include "borrowing.hpp"

#ifdef GPUCONV_TEST_HIP
#include <gpuconv/interop/hip.hpp>
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#include <gpuconv/interop/cuda.hpp>
#define GPU(name) cuda##name
#endif

#include <memory>

namespace gpuconv::test {

#ifdef GPUCONV_TEST_HIP
namespace vendor = hip;
inline constexpr const char* backendName = "hip";
#else
namespace vendor = cuda;
inline constexpr const char* backendName = "cuda";
#endif

inline void succeed(GPU(Error_t) status) {
    if (status != GPU(Success)) {
        FAIL(GPU(GetErrorName)(status));
    }
}

/// Takes over a handle. Its release may fail, once a test has lost the device.
template <class T, class Release>
std::shared_ptr<T> owned(T* handle, Release release) {
    return {handle, [release](T* dying) { static_cast<void>(release(dying)); }};
}

struct RuntimeCaller {
    using Queue = std::shared_ptr<std::remove_pointer_t<GPU(Stream_t)>>;

    struct Array {
        explicit Array(std::size_t floats) : size(floats) {
            void* pointer = nullptr;
            succeed(GPU(Malloc)(&pointer, 4 * size));
            memory = owned(pointer, GPU(Free));
        }

        std::size_t size;
        std::shared_ptr<void> memory;
    };

    /// A copy from pageable memory may return before the data has arrived.
    static void write(const Array& array, const Floats& values) {
        succeed(GPU(Memcpy)(array.memory.get(), values.data(), 4 * values.size(), GPU(MemcpyHostToDevice)));
        succeed(GPU(DeviceSynchronize)());
    }

    static Array array(const Floats& values) {
        Array made(values.size());
        write(made, values);
        return made;
    }

    static Floats read(const Array& array) {
        Floats values(array.size);
        succeed(GPU(Memcpy)(values.data(), array.memory.get(), 4 * array.size, GPU(MemcpyDeviceToHost)));
        return values;
    }

    View view(const Array& array, Type type, std::int64_t offset, std::int64_t size) const {
        return vendor::view(device, static_cast<char*>(array.memory.get()) + offset * sizeOf(type), type,
                            size);
    }

    View view(const Array& array) const {
        return view(array, Type::Float32, 0, static_cast<std::int64_t>(array.size));
    }

    /// It does not wait for the default stream, so work that strays there is out of order.
    static Queue queue() {
        GPU(Stream_t) stream = nullptr;
        succeed(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
        return owned(stream, GPU(StreamDestroy));
    }

    Stream borrow(const Queue& queue) const { return vendor::stream(device, queue.get()); }

    static void copy(const Queue& queue, const Array& from, const Array& to, std::size_t size) {
        succeed(GPU(MemcpyAsync)(to.memory.get(), from.memory.get(), 4 * size, GPU(MemcpyDeviceToDevice),
                                 queue.get()));
    }

    static void finish(const Queue& queue) { succeed(GPU(StreamSynchronize)(queue.get())); }

    Device device = openOrSkip(backendName);
};

} // namespace gpuconv::test
