#pragma once

#include "ir/builder.hpp"

#include <gpuconv/types.hpp>

#include <string>

/// How a kernel declares, reads and writes the elements of an array of any `Type`.
namespace gpuconv::fusion {

/// Describes the IR buffer for an array of `type`. The 16-bit reals are loaded and stored as their bits, in
/// integers.
ir::Buffer bufferOf(std::string name, Type type, std::int64_t spanBytes);

/// Turns a scalar that was loaded from an array of `type` into the number that it stands for: a float, a
/// double or an integer.
ir::Value decoded(ir::Value stored, Type type);

/// Turns a real or an integer into the scalar to store in an array of `type`. Integer types saturate.
ir::Value encoded(ir::Value number, Type type);

} // namespace gpuconv::fusion
