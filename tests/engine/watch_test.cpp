#include "execution/output_watch.hpp"
#include "runtime/handles.hpp"
#include "support/fixtures.hpp"

#include <gpuconv/buffer.hpp>

#include <cmath>

namespace gpuconv::test {

TEST_CASE("The reference device poisons new memory, and reports an output that a call missed", "[watch]") {
    const Device device = Device::open("reference");
    CHECK(std::isnan(Buffer(device, Type::Float32, 1).read<float>()[0]));

    // What an earlier call wrote does not count.
    const Buffer memory(device, std::vector<float>(7, 1));
    const std::array parts{bindingOf(memory)};
    const ArrayLayout layout{"output", Type::Float32, {2, 2}, {-4, 2}};
    const OutputWatch watch(device, parts, layout, false);

    const auto write = [&](std::int64_t element) {
        const std::array value{2.0F};
        backendOf(device).queue().upload(std::as_bytes(std::span(value)), parts[0].movedBy(4 * element));
    };
    write(0);
    write(4);
    write(6);
    checkFails([&] { watch.check(); }, ErrorCode::DriverFailed,
               "element [1, 1] of the output was never written");
    CHECK(std::isnan(memory.read<float>()[2]));
    CHECK(memory.read<float>()[3] == 1);

    write(2);
    CHECK_NOTHROW(watch.check());
}

} // namespace gpuconv::test
