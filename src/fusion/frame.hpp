#pragma once

#include "fusion/launch.hpp"
#include "fusion/tabulation.hpp"
#include "ir/builder.hpp"

#include <map>

namespace gpuconv::fusion {

/// A pass's kernel under construction, with its buffers and its arguments declared.
class Frame {
public:
    /// Throws `LimitExceeded` if a launch cannot take so many buffers.
    Frame(const Pass& passToLower, std::string name, fft::TwiddleTable& twiddleTable);

    Launch finish() &&;

    ir::Scalar scalar() const { return scalarOf(pass.type); }
    fft::Complex constant(std::complex<double> value) {
        return {builder.real(value.real(), scalar()), builder.real(value.imag(), scalar())};
    }

    /// The buffer of an array that the pass reads or writes.
    int bufferAt(const Argument& argument) const;

    ir::Value parameter(const Node& node) const;

    const Pass& pass;
    fft::TwiddleTable& twiddles;
    Tabulation tabulation;
    ir::Builder builder;

    int spectrum = -1;
    int table = -1;
    int tile = -1;

    ir::Value entry;         ///< The one that a launch takes; else 0.
    ir::Value itemsEnd;      ///< The first position along the items' digit that the call leaves out.
    bool testsItems = false; ///< Launching fewer work-groups is not enough to leave those out.

private:
    int addBuffer(Argument argument, ir::Buffer buffer);
    ir::Value addNumber(int number, std::string name, ir::Range range);
    void declareBuffers();
    void declareItems();
    void declareParameters();

    std::vector<Argument> arguments_;
    std::vector<int> numbers_;
    std::map<std::int64_t, ir::Value> parameterWords_;
    GroupCount groups_;
};

} // namespace gpuconv::fusion
