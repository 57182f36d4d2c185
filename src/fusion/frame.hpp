#pragma once

#include "fusion/launch.hpp"
#include "fusion/pass.hpp"
#include "ir/builder.hpp"

namespace gpuconv::fusion {

/// A pass's kernel under construction, with its buffers and its argument declared.
class Frame {
public:
    Frame(const Pass& passToLower, std::string name, fft::TwiddleTable& twiddleTable);

    Launch finish() &&;

    ir::Scalar scalar() const { return scalarOf(pass.type); }
    fft::Complex constant(std::complex<double> value) {
        return {builder.real(value.real(), scalar()), builder.real(value.imag(), scalar())};
    }

    const Pass& pass;
    fft::TwiddleTable& twiddles;
    ir::Builder builder;

    /// The numbers of its buffers. An array has one for each part, and -1 for a part with no memory.
    std::vector<int> source;
    std::vector<int> sink;
    int spectrum = -1;
    int table = -1;
    int tile = -1;

    ir::Value entry;         ///< The one that a launch takes; else 0.
    ir::Value itemsEnd;      ///< The first position along the items' digit that the call leaves out.
    bool testsItems = false; ///< Launching fewer work-groups is not enough to leave those out.

private:
    int addArgument(Argument argument, ir::Buffer buffer);
    std::vector<int> addArray(const ArrayView& view, bool aliased);
    void declareBuffers();
    void declareItems();

    std::vector<Argument> arguments_;
    GroupCount groups_;
};

} // namespace gpuconv::fusion
