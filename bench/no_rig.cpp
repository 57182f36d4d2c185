#include "rig.hpp"

namespace gpuconv::bench {

/// For a build without the CUDA toolkit.
std::unique_ptr<Rig> openRig(int /*device*/, const Peers& /*peers*/) {
    return nullptr;
}

} // namespace gpuconv::bench
