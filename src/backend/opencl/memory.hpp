#pragma once

#include "backend/backend.hpp"
#include "backend/opencl/loader.hpp"

namespace gpuconv::backend::opencl {

/// Holds a reference to an OpenCL buffer. A sub-buffer reports its parent as its `space` and its origin as
/// its `address`, so that overlaps between them are detected.
class OpenClMemory final : public Memory {
public:
    explicit OpenClMemory(Owned<cl_mem> buffer) : buffer_(std::move(buffer)) {}

    template <class T>
    T property(cl_mem_info which) const {
        return query<T>(loader().getMemObjectInfo, buffer_.get(), which);
    }

    std::uint64_t space() const override {
        return reinterpret_cast<std::uintptr_t>(parent_ != nullptr ? parent_ : buffer_.get());
    }

    std::uint64_t address() const override { return origin_; }

    cl_mem buffer() const { return buffer_.get(); }
    cl_mem_flags flags() const { return flags_; }

private:
    Owned<cl_mem> buffer_;
    cl_mem parent_ = property<cl_mem>(CL_MEM_ASSOCIATED_MEMOBJECT);
    std::size_t origin_ = property<std::size_t>(CL_MEM_OFFSET);
    cl_mem_flags flags_ = property<cl_mem_flags>(CL_MEM_FLAGS);
};

inline const OpenClMemory& memoryOf(const Binding& binding) {
    return static_cast<const OpenClMemory&>(*binding.memory);
}

} // namespace gpuconv::backend::opencl
