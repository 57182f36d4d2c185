#pragma once

#include "runtime/plan_cache.hpp"
#include "runtime/stream_order.hpp"

#include <gpuconv/apply_options.hpp>

namespace gpuconv::runtime {

/// Device buffers that one call at a time works in. They grow to what the largest call has needed.
struct ScratchBuffers {
    mutable StreamOrder order;
    mutable std::vector<std::optional<View>> buffers; ///< Only the holder of a turn may touch them.

    std::int64_t heldBytes() const;
};

/// The device memory that one call needs while it runs. It comes from the call's allocator if there is one,
/// and otherwise from buffers that the plan cache keeps for the call's stream, which all plans share.
class Scratch {
public:
    /// `own`, if it is not null, takes the place of the plan cache's buffers.
    Scratch(const Device& device, backend::Queue& queue, const ApplyOptions& options,
            std::shared_ptr<const ScratchBuffers> own = nullptr);

    /// Memory of at least this size, apart from all that was taken before; or none for 0 bytes.
    std::optional<View> take(std::int64_t bytes);

private:
    const Device& device_;
    backend::Queue& queue_;
    const ApplyOptions& options_;
    std::optional<CacheKey> key_;
    std::shared_ptr<const ScratchBuffers> held_;
    std::optional<StreamOrder::Turn> turn_;
    std::size_t taken_ = 0;
};

} // namespace gpuconv::runtime
