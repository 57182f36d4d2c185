#pragma once

#include <gpuconv/types.hpp>

#include <cufftXt.h>

#include <cstddef>
#include <optional>
#include <string>

namespace gpuconv::bench {

/// A device function that cuFFT links into a transform, to load its complex input.
struct LoadCallback {
    std::string name;
    std::string ltoCode;
    void* callerInfo;
};

cufftType transformType(Type samples, int direction);

/// A batch of dense cuFFT transforms on the legacy default stream, with no work area of its own.
class FftPlan {
public:
    FftPlan(cufftType type, const Shape& grid, std::int64_t batch, std::optional<LoadCallback> callback = {});

    std::size_t workBytes() const { return workBytes_; }
    void setWorkArea(void* area) const;

    /// Only a complex-to-complex plan reads `direction`. A complex-to-real one may overwrite `from`.
    void run(void* from, void* to, int direction) const;

private:
    class Handle {
    public:
        Handle();
        Handle(const Handle&) = delete;
        Handle& operator=(const Handle&) = delete;
        ~Handle() { cufftDestroy(value_); }

        cufftHandle get() const { return value_; }

    private:
        cufftHandle value_ = 0;
    };

    cufftType type_;
    std::optional<LoadCallback> callback_; ///< cuFFT is given pointers into it.
    Handle handle_;
    std::size_t workBytes_ = 0;
};

} // namespace gpuconv::bench
