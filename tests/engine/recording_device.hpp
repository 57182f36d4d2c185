#pragma once

#include <gpuconv/device.hpp>

#include <set>
#include <string>

namespace gpuconv::test {

/// A device that plans for a named target and runs on the interpreter. It adds the text of each kernel that
/// it loads to `sources`, which must outlive it.
Device recordingDevice(const std::string& target, std::set<std::string>& sources);

} // namespace gpuconv::test
