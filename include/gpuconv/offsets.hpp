#pragma once

#include <gpuconv/device.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace gpuconv {

/// Where the items of a ragged batch start, checked and copied to a device. Copies share that memory.
class GPUCONV_API Offsets {
public:
    /// Item i has the samples from `offsets[i]` up to `offsets[i + 1]` along the ragged axis, so there is one
    /// offset more than there are items. They start at 0, and each is greater than the one before.
    Offsets(const Device& device, const std::vector<std::int64_t>& offsets);

private:
    friend struct detail::Access;
    struct State;

    std::shared_ptr<const State> state_;
};

} // namespace gpuconv
