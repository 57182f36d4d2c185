#include "memory.hpp"

#include <gpuconv/interop/cuda.hpp>
#include <gpuconv/interop/hip.hpp>

#include <algorithm>
#include <array>

namespace gpuconv::python {
namespace {

using Code = nb::dlpack::dtype_code;

struct KnownType {
    Type type;
    std::string_view name;
    Code code;
};

constexpr std::array<KnownType, 13> knownTypes{{
    {Type::Float32, "float32", Code::Float},
    {Type::Float64, "float64", Code::Float},
    {Type::ComplexFloat32, "complex64", Code::Complex},
    {Type::ComplexFloat64, "complex128", Code::Complex},
    {Type::Float16, "float16", Code::Float},
    {Type::BFloat16, "bfloat16", Code::Bfloat},
    {Type::Int8, "int8", Code::Int},
    {Type::UInt8, "uint8", Code::UInt},
    {Type::Int16, "int16", Code::Int},
    {Type::UInt16, "uint16", Code::UInt},
    {Type::Int32, "int32", Code::Int},
    {Type::UInt32, "uint32", Code::UInt},
    {Type::Int64, "int64", Code::Int},
}};

template <class Matches>
const KnownType& knownType(std::string_view what, const Matches& matches) {
    const auto found = std::ranges::find_if(knownTypes, matches);
    if (found == knownTypes.end()) {
        std::string message = std::string(what) + " is not supported; the types are";
        for (const KnownType& known : knownTypes) {
            message.append(" ").append(known.name);
        }
        throw Error(ErrorCode::Unsupported, message);
    }
    return *found;
}

Type typeCoded(nb::dlpack::dtype dtype) {
    return knownType("the array's type",
                     [&](const KnownType& known) {
                         return static_cast<Code>(dtype.code) == known.code &&
                                dtype.bits == 8 * sizeOf(known.type);
                     })
        .type;
}

/// Tells when the graph that a stream is being captured in is gone.
class GraphLife {
public:
    explicit GraphLife(const Stream& stream) {
        const auto share = std::make_shared<char>();
        stream.shareWithGraph(share);
        share_ = share;
    }

    bool isOver() const { return share_.expired(); }

private:
    std::weak_ptr<char> share_;
};

Stream streamOf(const Device& device, std::uintptr_t handle) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Python's libraries give their handles as numbers
    void* const native = reinterpret_cast<void*>(handle);
    return device.info().id.starts_with("hip")
               ? hip::stream(device, static_cast<hip::NativeStream>(native))
               : cuda::stream(device, static_cast<cuda::NativeStream>(native));
}

} // namespace

Type typeNamed(std::string_view name) {
    return knownType(name, [&](const KnownType& known) { return known.name == name; }).type;
}

std::string_view numpyNameOf(Type type) {
    return knownType(nameOf(type), [&](const KnownType& known) { return known.type == type; }).name;
}

Memory::Memory(nb::ndarray<nb::ro> array) : array_(std::move(array)), type_(typeCoded(array_.dtype())) {}

Shape Memory::shape() const {
    return {array_.shape_ptr(), array_.shape_ptr() + array_.ndim()};
}

/// CuPy divides a negative stride in bytes as if it were unsigned. Multiplying wraps that back.
std::int64_t Memory::strideAlong(std::size_t axis) const {
    const std::uint64_t bytes = static_cast<std::uint64_t>(array_.stride(axis)) * array_.itemsize();
    return static_cast<std::int64_t>(bytes) / static_cast<std::int64_t>(array_.itemsize());
}

std::optional<Strides> Memory::strides() const {
    // Along an extent of 1 any stride will do, and libraries differ in what they report.
    Strides strides(array_.ndim());
    bool isDense = true;
    std::int64_t dense = 1;
    for (std::size_t axis = strides.size(); axis-- > 0;) {
        strides[axis] = array_.shape(axis) > 1 ? strideAlong(axis) : dense;
        isDense = isDense && strides[axis] == dense;
        dense *= static_cast<std::int64_t>(array_.shape(axis));
    }
    return isDense ? std::nullopt : std::optional(strides);
}

std::optional<std::string> Memory::device() const {
    switch (array_.device_type()) {
        case nb::device::cuda::value:
        case nb::device::cuda_managed::value: return "cuda:" + std::to_string(array_.device_id());
        case nb::device::rocm::value: return "hip:" + std::to_string(array_.device_id());
        case nb::device::cpu::value:
        case nb::device::cuda_host::value:
        case nb::device::rocm_host::value: return std::nullopt;
        default: throw Error(ErrorCode::Unsupported, "an array must be in host, CUDA or HIP memory");
    }
}

View Memory::viewOn(const Device& device) const {
    std::int64_t lowest = 0;
    std::int64_t highest = 0;
    for (std::size_t axis = 0; axis < array_.ndim(); ++axis) {
        const std::int64_t reach = (static_cast<std::int64_t>(array_.shape(axis)) - 1) * strideAlong(axis);
        (reach < 0 ? lowest : highest) += reach;
    }
    const std::int64_t size = array_.size() == 0 ? 0 : highest - lowest + 1;
    void* const start = static_cast<std::byte*>(const_cast<void*>(array_.data())) + lowest * sizeOf(type_);

    const std::optional<std::string> owner = this->device();
    if (!owner) {
        return {start, type_, size};
    }
    if (*owner != device.info().id) {
        throw Error(ErrorCode::InvalidArgument, "the array is on " + *owner + ", but the plan on " +
                                                    device.info().id + "; plan with device='" + *owner + "'");
    }
    return owner->starts_with("cuda") ? cuda::view(device, start, type_, size)
                                      : hip::view(device, start, type_, size);
}

std::optional<Stream> streamOn(const Device& device, StreamHandle handle) {
    return handle ? std::optional(streamOf(device, *handle)) : std::nullopt;
}

void bindMemory(nb::module_& module) {
    module.def(
        "capture_of",
        [](const Device& device, std::uintptr_t stream) { return streamOf(device, stream).recordingId(); },
        WithoutGil());
    nb::class_<GraphLife>(module, "GraphLife")
        .def_static(
            "of",
            [](const Device& device, std::uintptr_t stream) { return GraphLife(streamOf(device, stream)); },
            WithoutGil())
        .def_prop_ro("is_over", &GraphLife::isOver);
    nb::class_<Memory>(module, "Memory")
        .def(nb::init<nb::ndarray<nb::ro>>(), nb::arg("array").noconvert())
        .def_prop_ro("address", &Memory::address)
        .def_prop_ro("dtype", [](const Memory& memory) { return numpyNameOf(memory.type()); })
        .def_prop_ro("shape", [](const Memory& memory) { return nb::tuple(nb::cast(memory.shape())); })
        .def_prop_ro("strides", [](const Memory& memory) -> nb::object {
            const std::optional<Strides> strides = memory.strides();
            return strides ? nb::object(nb::tuple(nb::cast(*strides))) : nb::none();
        });
}

} // namespace gpuconv::python
