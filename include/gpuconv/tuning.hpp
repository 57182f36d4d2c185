#pragma once

#include <gpuconv/types.hpp>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <utility>

namespace gpuconv {

/// How a plan is chosen, if the tuning file has none for its device and its problem.
enum class Effort {
    Estimate, ///< By a cost model, with no work on the device.
    Measure,  ///< By timing candidates on the device. The fastest is added to the tuning file.
};

/// How far measuring has come. Later releases may append fields.
struct TuningProgress {
    double done = 0;             ///< From 0 to 1.
    int candidates = 0;          ///< Timed so far.
    double estimatedSeconds = 0; ///< One run of the plan that `Effort::Estimate` gives...
    double bestSeconds = 0;      ///< ...and of the fastest so far, on the batch that is timed.
};

/// What `Effort::Measure` may spend.
class TuningOptions {
public:
    /// No candidates are started after this; those that are compiling are finished. The default is 10.
    TuningOptions& seconds(double budget) & {
        state_.seconds = budget;
        return *this;
    }

    /// The most device memory for the arrays that it times on, which are its own. It times a part of the
    /// batch if all does not fit. The default is half of the device's memory.
    TuningOptions& memoryBytes(std::int64_t bytes) & {
        state_.memoryBytes = bytes;
        return *this;
    }

    /// Measures even if the tuning file has a plan, and replaces that.
    TuningOptions& again() & {
        state_.again = true;
        return *this;
    }

    /// Called on the planning thread after each candidate, and between the runs of a slow one. If it throws,
    /// so does planning. The times are 0 until a candidate has been timed.
    TuningOptions& onProgress(std::function<void(const TuningProgress&)> report) & {
        state_.report = std::move(report);
        return *this;
    }

    // On a temporary, each setter returns the object itself, so that a reference to the result stays valid.

    TuningOptions seconds(double budget) && { return std::move(seconds(budget)); }
    TuningOptions memoryBytes(std::int64_t bytes) && { return std::move(memoryBytes(bytes)); }
    TuningOptions again() && { return std::move(again()); }
    TuningOptions onProgress(std::function<void(const TuningProgress&)> report) && {
        return std::move(onProgress(std::move(report)));
    }

private:
    friend struct detail::Access;

    struct State {
        double seconds = 10;
        std::optional<std::int64_t> memoryBytes;
        bool again = false;
        std::function<void(const TuningProgress&)> report;
    };

    State state_;
};

/// The file that `GPUCONV_TUNING` names, or none if that is "off"; else one in the user's data folder. It
/// need not exist.
GPUCONV_API std::optional<std::filesystem::path> tuningFile();

/// These add the plans of one file to those of the other, and give their number. They throw `FileFailed` if
/// either is damaged or no tuning file, and then change nothing.
GPUCONV_API int exportTuning(const std::filesystem::path& to);
GPUCONV_API int importTuning(const std::filesystem::path& from);

} // namespace gpuconv
