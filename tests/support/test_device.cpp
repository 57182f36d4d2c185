#include "support/test_device.hpp"

#include <gpuconv/error.hpp>

#include <cstdlib>
#include <iostream>

namespace gpuconv::test {

void skipEverything(const char* why) {
    std::cout << "Skipped, not available: " << why << '\n' << std::flush;
    std::_Exit(77); // The usual status of a skipped test.
}

const Device& testDevice() {
    // A static one would outlive the thread-local state that Oclgrind needs to release it.
    thread_local const Device device = [] {
        try {
            Device opened = Device::open();
            std::cout << "Testing on " << opened.info().id << " (" << opened.info().name << ")\n";
            return opened;
        } catch (const Error& error) {
            if (error.code() == ErrorCode::DeviceUnavailable) {
                skipEverything(error.what());
            }
            throw;
        }
    }();
    return device;
}

} // namespace gpuconv::test
