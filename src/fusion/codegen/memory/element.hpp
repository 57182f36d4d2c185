#pragma once

#include "ir/builder.hpp"

#include <gpuconv/types.hpp>

#include <string>

/// The elements of arrays, in a kernel under construction.
namespace gpuconv::fusion {

ir::Buffer bufferOf(std::string name, Type type, std::int64_t spanBytes);

/// From a scalar as it is loaded to its number: a float, a double or an integer.
ir::Value decoded(ir::Value stored, Type type);

/// From any number to the scalar that is stored.
ir::Value encoded(ir::Value number, Type type);

} // namespace gpuconv::fusion
