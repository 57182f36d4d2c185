#include <gpuconv/version.hpp>

namespace gpuconv {

std::string_view version() {
    return GPUCONV_VERSION;
}

} // namespace gpuconv
