#include "fusion/codegen/memory/element.hpp"

#include "fusion/codegen/program.hpp"
#include "ir/reals.hpp"

namespace gpuconv::fusion {
namespace {

ir::Packing packingOf(Type type) {
    switch (type) {
        case Type::Int8: return ir::Packing::Int8;
        case Type::UInt8: return ir::Packing::UInt8;
        case Type::Int16: return ir::Packing::Int16;
        case Type::Float16:
        case Type::BFloat16:
        case Type::UInt16: return ir::Packing::UInt16;
        case Type::UInt32: return ir::Packing::UInt32;
        case Type::Int32:
        case Type::Int64:
        case Type::Float32:
        case Type::Float64:
        case Type::ComplexFloat32:
        case Type::ComplexFloat64: break;
    }
    return ir::Packing::None;
}

} // namespace

ir::Buffer bufferOf(std::string name, Type type, std::int64_t spanBytes) {
    const ir::Scalar integer =
        type == Type::UInt32 || type == Type::Int64 ? ir::Scalar::Int64 : ir::Scalar::Int32;
    return {.name = std::move(name),
            .scalar = isStorage(type) ? integer : scalarOf(type),
            .width = isComplex(type) ? 2 : 1,
            .packing = packingOf(type),
            .spanBytes = spanBytes};
}

ir::Value decoded(ir::Value stored, Type type) {
    if (type != Type::Float16 && type != Type::BFloat16) {
        return stored;
    }
    return stored.is(0)            ? stored.builder->real(0, ir::Scalar::Float32)
           : type == Type::Float16 ? fromHalf(stored)
                                   : fromBFloat(stored);
}

ir::Value encoded(ir::Value number, Type type) {
    if (isInteger(type)) {
        return saturated(number, valuesOf(type).low, valuesOf(type).high);
    }
    const ir::Value real =
        isReal(number.type()) && isStorage(type) ? number : convert(number, scalarOf(type));
    return type == Type::Float16 ? toHalf(real) : type == Type::BFloat16 ? toBFloat(real) : real;
}

} // namespace gpuconv::fusion
