#pragma once

#include "fusion/codegen/program.hpp"
#include "fusion/plan/pass.hpp"
#include "ir/builder.hpp"

#include <map>

namespace gpuconv::fusion {

/// The kernel of one launch under construction, with the buffers and the arguments of its passes declared.
class KernelBuilder {
public:
    KernelBuilder(std::span<const Pass> passes, std::string name, std::int64_t groups);

    /// Throws `LimitExceeded` if a launch cannot take so many buffers.
    Launch finish(GroupCount groups) &&;

    /// The buffer of an array that a pass reads or writes.
    int bufferAt(const Argument& argument) const;

    /// These are declared at their first use.
    int table();
    int counters(std::int64_t count);

    ir::Value parameter(const Node& node) const;

    /// The launch takes the items of the batch from this one on.
    ir::Value firstItem() const { return firstItem_; }

    /// Where the positions that the launch takes along an extent end, and how many they are.
    ir::Value endOf(const Extent& extent);
    ir::Value countInLaunch(const Extent& extent);

    ir::Builder builder;
    int spectrum = -1;
    int tile = -1;
    ir::Value entry; ///< The one that a launch takes; else 0.

private:
    int addBuffer(Argument argument, ir::Buffer buffer);
    ir::Value addNumber(int number, std::string name, ir::Range range);
    void declareArrays();
    void declareTile();
    void declareItems();
    void declareParameters(const Pass& pass);

    std::span<const Pass> passes_;
    ir::Scalar scalar_;
    std::vector<Argument> arguments_;
    std::vector<int> buffers_; ///< For each of the arguments.
    std::vector<int> numbers_;
    std::map<std::int64_t, ir::Value> parameterWords_;
    ir::Value firstItem_;
};

} // namespace gpuconv::fusion
