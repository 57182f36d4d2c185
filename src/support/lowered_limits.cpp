#include "support/lowered_limits.hpp"

#include "support/fail.hpp"
#include "support/system.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace gpuconv {
namespace {

/// A numeric limit that a setting can lower, and the least value that the setting may give.
struct Key {
    std::string_view name;
    std::int64_t DeviceLimits::* limit;
    std::int64_t least;
};

constexpr std::array<Key, 4> keys{{{"shared", &DeviceLimits::sharedBytes, 0},
                                   {"threads", &DeviceLimits::threads, 1},
                                   {"registers", &DeviceLimits::registers, 1},
                                   {"memory", &DeviceLimits::memoryBytes, 1}}};

/// A scalar type that a device may lack. Its setting is 0 to take the type away, or 1 to leave the device as
/// it is.
struct Feature {
    std::string_view name;
    bool DeviceLimits::* isPresent;
};

constexpr std::array<Feature, 2> features{
    {{"fp64", &DeviceLimits::float64}, {"int64", &DeviceLimits::int64}}};

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// Applies one setting, such as "threads=64".
void lower(DeviceLimits& limits, std::string_view setting, std::string_view origin) {
    const std::size_t equals = setting.find('=');
    const std::string_view name = trimmed(setting.substr(0, equals));
    const auto key = std::ranges::find(keys, name, &Key::name);
    const auto feature = std::ranges::find(features, name, &Feature::name);
    if (equals == std::string_view::npos || (key == keys.end() && feature == features.end())) {
        fail(ErrorCode::InvalidArgument,
             "{} has '{}'; write shared=N, threads=N, registers=N, memory=N, fp64=0 or int64=0, with commas "
             "between",
             origin, setting);
    }

    const std::string_view digits = trimmed(setting.substr(equals + 1));
    if (feature != features.end()) {
        if (digits != "0" && digits != "1") {
            fail(ErrorCode::InvalidArgument, "{} has '{}'; {} must be 0 or 1", origin, setting, name);
        }
        limits.*feature->isPresent = limits.*feature->isPresent && digits == "1";
        return;
    }

    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || end != digits.data() + digits.size() || value < key->least) {
        fail(ErrorCode::InvalidArgument, "{} has '{}'; {} must be a whole number of at least {}", origin,
             setting, key->name, key->least);
    }
    limits.*key->limit = std::min(limits.*key->limit, value);
}

} // namespace

DeviceLimits lowered(DeviceLimits limits, std::string_view text, std::string_view origin) {
    while (!text.empty()) {
        const std::string_view setting = text.substr(0, text.find(','));
        text.remove_prefix(std::min(setting.size() + 1, text.size()));
        if (!trimmed(setting).empty()) {
            lower(limits, setting, origin);
        }
    }
    limits.allocationBytes = std::min(limits.allocationBytes, limits.memoryBytes);
    return limits;
}

DeviceLimits loweredByEnvironment(const DeviceLimits& limits) {
    return lowered(limits, environmentVariable("GPUCONV_LIMITS").value_or(""), "GPUCONV_LIMITS");
}

} // namespace gpuconv
