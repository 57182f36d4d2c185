#pragma once

#include "trials/estimate.hpp"
#include "trials/strided_array.hpp"

#include <gpuconv/apply_options.hpp>
#include <gpuconv/device.hpp>

#include <functional>
#include <map>

namespace gpuconv::trials {

/// An array of a call, and what it must hold afterwards if it is written.
struct Argument {
    StridedArray array;
    std::optional<Field> expected;
};

/// What a call gives a plan's operations.
struct Bindings {
    std::map<std::string, Argument> arrays;
    std::map<std::string, std::complex<double>> parameters;
};

/// How a trial of operations or of a transform is run.
enum class Way {
    Planned,
    InPieces, ///< On host arrays, and a device with too little memory for them.
    OneCall,  ///< By a function that takes no plan.
};

/// How a call passes its arrays.
struct CallOptions {
    bool inPlace = false;
    bool onHost = false;
    int offset = 0; ///< Of input and output in their memory.
    bool callerWorkspace = false;
    std::optional<std::int64_t> items;
};

struct Call {
    Argument input;
    Argument output;
    Bindings bindings;
    CallOptions options;
};

using Apply =
    std::function<void(const std::vector<ConstView>&, const std::vector<View>&, const ApplyOptions&)>;

/// Makes the call twice. It throws for an error past the bound, a write to anything but the results'
/// elements, or other bits from the second run.
void checkCall(Call call, const Device& device, std::int64_t workspaceBytes, const Apply& apply);

} // namespace gpuconv::trials
