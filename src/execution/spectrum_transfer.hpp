#pragma once

#include "execution/compiled_taps.hpp"
#include "fusion/problem/natural_spectrum.hpp"

namespace gpuconv {

/// Moves a spectrum between the order that crosses the API and the stored one. Where the plan transforms on
/// the fixed grid, that is one kernel. Otherwise it goes through the taps.
class SpectrumTransfer {
public:
    enum class Direction { Import, Export };

    /// `problem` is that of `owner` before it was simplified.
    SpectrumTransfer(const Device& device, const fusion::Problem& problem, const PlanInfo& owner,
                     const fusion::NaturalSpectrum& spectrum, Direction direction);

    /// Only enqueues.
    void run(backend::Queue& queue, backend::Binding natural, backend::Binding stored);

private:
    struct ThroughTaps {
        CompiledTaps storage;
        CompiledPlan transform;
        View taps;
    };

    Direction direction_;
    std::optional<runtime::Executable> reordering_;
    std::optional<ThroughTaps> throughTaps_;
};

} // namespace gpuconv
