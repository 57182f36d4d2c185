#include "support/test_device.hpp"

#include "support/skip.hpp"

#include <gpuconv/error.hpp>

#include <cstdlib>
#include <iostream>

namespace gpuconv::test {

void skipEverything(const char* why) {
    reportSkip(why);
    std::_Exit(exitStatus());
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
