#pragma once

#include "signal/tool.hpp"

namespace gpuconv::signal {

/// The engine and the tables that a tool runs on.
struct ReadyTool {
    ReadyTool() = default;

    /// Compiles and uploads both for `bounds`, or with `isCached` takes them from the plan cache.
    ReadyTool(const Device& device, const Tool& tool, const Shape& bounds, bool isCached);

    /// For the class of the tool's lengths; or for those themselves, if the class passes a limit of the
    /// device.
    static ReadyTool cached(const Device& device, const Tool& tool, const Shape& bounds);

    /// The same engine, with the tables of another tool that it can run.
    ReadyTool withTablesOf(const Tool& tool) const;

    /// The device memory that a run needs besides its arrays.
    std::int64_t neededBytes() const { return engine->scratchBytes() + tables->heldBytes(); }

    /// The memory that a run works in.
    struct Rooms {
        SharedPlan::Rooms ofParts;
        std::optional<View> between;
    };
    Rooms roomsIn(runtime::Scratch& scratch) const;

    std::shared_ptr<const Engine> engine;
    std::shared_ptr<const Tables> tables;
    std::string tablesKey;
};

} // namespace gpuconv::signal
