#include "rig.hpp"

namespace gpuconv::bench {

/// For a build without the CUDA toolkit.
std::unique_ptr<Rig> openRig(const std::vector<Row>& /*rows*/, const RigOptions& /*options*/) {
    return nullptr;
}

} // namespace gpuconv::bench
