#include "backend/hip/compiler.hpp"

#include "backend/hip/platform.hpp"
#include "backend/host_state.hpp"
#include "backend/resources.hpp"
#include "support/fail.hpp"

#include <array>
#include <mutex>

namespace gpuconv::backend::hip {

namespace {

constexpr const char* standardFlag = "-std=c++17";

/// Owns an `hiprtcProgram`.
class Program {
public:
    explicit Program(const std::string& source) {
        check(api_.createProgram(&handle_, source.c_str(), "gpuconv.cu", 0, nullptr, nullptr));
    }

    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program() { api_.destroyProgram(&handle_); }

    Binary compile(const std::string& architecture) const {
        const std::string target = architectureFlag(architecture);
        std::array flags{target.c_str(), standardFlag};
        const hiprtcResult result = api_.compileProgram(handle_, flags.size(), flags.data());
        if (result != HIPRTC_SUCCESS) {
            std::string log = read(api_.getProgramLogSize, api_.getProgramLog);
            std::erase(log, '\0');
            failToCompile(fmt::format("hiprtc for {} ({})", architecture, api_.getErrorString(result)), log);
        }
        return read(api_.getCodeSize, api_.getCode);
    }

private:
    void check(hiprtcResult result) const {
        if (result != HIPRTC_SUCCESS) {
            fail(ErrorCode::CompileFailed, "hiprtc failed: {}", api_.getErrorString(result));
        }
    }

    std::string read(decltype(Hiprtc::getCodeSize) getSize, decltype(Hiprtc::getCode) get) const {
        std::size_t bytes = 0;
        check(getSize(handle_, &bytes));
        std::string data(bytes, '\0');
        if (bytes > 0) {
            check(get(handle_, data.data()));
        }
        return data;
    }

    const Hiprtc& api_ = hiprtc();
    hiprtcProgram handle_ = nullptr;
};

} // namespace

Binary compile(const std::string& source, const std::string& architecture) {
    static std::mutex mutex;
    const auto turn = compilesInParallel() ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
    const HostStateScope scope;
    return Program(source).compile(architecture);
}

std::string compilerIdentity(const std::string& architecture) {
    const HostStateScope scope;
    hiprtc();
    return fmt::format("hiprtc of {} {} {}", compilerRelease(), architectureFlag(architecture), standardFlag);
}

} // namespace gpuconv::backend::hip
