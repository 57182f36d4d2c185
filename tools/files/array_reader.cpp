#include "files/array_reader.hpp"

#include "files/naming.hpp"
#include "support/shapes.hpp"

namespace gpuconv::cli {

Values ArrayReader::read(const Shape& shape, const Box& box) {
    if (!isColumnMajor()) {
        return readRuns(shape, box);
    }

    // A column-major array is a row-major one whose axes are in reverse order.
    const auto reversed = [](const Shape& list) { return Shape(list.rbegin(), list.rend()); };
    const Values stored = readRuns(reversed(shape), {reversed(box.first), reversed(box.extents)});
    Values values(stored.precision(), stored.size());
    copyBox(stored, {.strides = reversed(denseStridesOf(reversed(box.extents)))}, values,
            {.strides = denseStridesOf(box.extents)}, box.extents, info().parts());
    return values;
}

Values ArrayReader::readAll() {
    const Shape& shape = info().shape;
    return read(shape, {Shape(shape.size()), shape});
}

Values ArrayReader::readRuns(const Shape& shape, const Box& box) {
    return namingFile("read", path_, [&] {
        Values values(Precision::Single, 0);
        forEachRun(shape, box, [&](std::int64_t first, std::int64_t count) {
            Values run = readRun(first, count);
            if (values.size() == 0) {
                values = std::move(run);
            } else {
                values.append(run, 0, run.size());
            }
        });
        return values;
    });
}

} // namespace gpuconv::cli
