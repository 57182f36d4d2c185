#pragma once

#include "fusion/codegen/memory/array_places.hpp"

namespace gpuconv::fusion {

/// A function at one element, in a kernel under construction. All its reads come at once, and its writes
/// later, so that the reads of many elements can be in flight together.
class Evaluation {
public:
    /// The value or a factor, in a channel or in the element's own (-1).
    using Leaves = std::function<fft::Complex(Node::Op op, int channel)>;

    /// Where the element does not exist, it reads nothing.
    Evaluation(PassContext& context, const Function& function, const Leaves& leaves, const Location& location,
               ir::Value exists);

    /// The parts of the value, as the function gives them. A real has one.
    const std::vector<ir::Value>& parts() const { return parts_; }

    /// In the pass's precision.
    fft::Complex value() const;

    ir::Value condition() const { return condition_; }

    /// Makes the function's writes, where `happens` too.
    void write(ir::Value happens) const;

private:
    struct Store {
        Memory memory;
        ir::Value offset;
        std::vector<ir::Value> parts;
        ir::Value condition;
    };

    PassContext* context_;
    std::vector<ir::Value> parts_;
    ir::Value condition_;
    std::vector<Store> stores_;
};

/// Stores a number of one or two parts as an element.
void storeElement(ir::Builder& builder, int buffer, Type type, ir::Value offset,
                  std::span<const ir::Value> parts, ir::Value condition, ir::Reuse reuse = ir::Reuse::Likely);

} // namespace gpuconv::fusion
