#include "lowered_limits.hpp"

#include "support/fail.hpp"
#include "support/system.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace gpuconv {
namespace {

struct Key {
    std::string_view name;
    std::int64_t DeviceLimits::* limit;
    std::int64_t least;
};

constexpr std::array<Key, 4> keys{{{"shared", &DeviceLimits::sharedBytes, 0},
                                   {"threads", &DeviceLimits::threads, 1},
                                   {"registers", &DeviceLimits::registers, 1},
                                   {"memory", &DeviceLimits::memoryBytes, 1}}};

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

void lower(DeviceLimits& limits, std::string_view setting, std::string_view origin) {
    const std::size_t equals = setting.find('=');
    const auto* key = std::ranges::find(keys, trimmed(setting.substr(0, equals)), &Key::name);
    if (equals == std::string_view::npos || key == keys.end()) {
        fail(ErrorCode::InvalidArgument,
             "{} has '{}'; write shared=N, threads=N, registers=N or memory=N, with commas between", origin,
             setting);
    }

    const std::string_view digits = trimmed(setting.substr(equals + 1));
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
