#include "signal/ready_tool.hpp"

#include <algorithm>

namespace gpuconv::signal {

namespace {

using runtime::CacheKey;
using runtime::PlanCache;

CacheKey tablesKeyOf(const Tool& tool, const Engine& engine) {
    CacheKey key(engine.device, "signal tables");
    tool.describeTables(key.add(tool.lines.type()), engine);
    return key;
}

} // namespace

ReadyTool::ReadyTool(const Device& device, const Tool& tool, const Shape& bounds, bool isCached) {
    const auto makeEngine = [&] {
        auto made = std::make_shared<Engine>(Engine{device, bounds});
        tool.plan(*made);
        return made;
    };
    const auto makeTables = [&] { return std::make_shared<Tables>(tool.tables(*engine)); };

    CacheKey key(device, "signal tool");
    tool.describeEngine(key.add(tool.lines.type(), tool.lines.outer, tool.lines.inner, bounds));
    const Shape sizes = tool.sizes();
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        key.add(bounds[i] == 0 ? sizes[i] : 0);
    }
    engine =
        isCached ? runtime::cached<Engine>(device, key, PlanCache::Kind::Plan, makeEngine) : makeEngine();

    key = tablesKeyOf(tool, *engine);
    tables =
        isCached ? runtime::cached<Tables>(device, key, PlanCache::Kind::Other, makeTables) : makeTables();
    tablesKey = key.bytes();
}

ReadyTool ReadyTool::cached(const Device& device, const Tool& tool, const Shape& bounds) {
    try {
        if (ReadyTool shared(device, tool, bounds, true); fitsOn(device, tool, shared.neededBytes())) {
            return shared;
        }
    } catch (const Error& error) {
        if (error.code() != ErrorCode::LimitExceeded && error.code() != ErrorCode::Unsupported) {
            throw;
        }
    }
    return {device, tool, Shape(bounds.size()), true};
}

ReadyTool ReadyTool::withTablesOf(const Tool& tool) const {
    ReadyTool other = *this;
    other.tablesKey = tablesKeyOf(tool, *engine).bytes();
    if (other.tablesKey != tablesKey) {
        other.tables = std::make_shared<Tables>(tool.tables(*engine));
    }
    return other;
}

ReadyTool::Rooms ReadyTool::roomsIn(runtime::Scratch& scratch) const {
    const auto [spectrum, workspace, between] = engine->roomBytes();
    return {{scratch.take(spectrum), scratch.take(workspace)}, scratch.take(between)};
}

} // namespace gpuconv::signal
