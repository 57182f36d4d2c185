#include "vkfft/multiply_source.hpp"

#include <fmt/format.h>

namespace gpuconv::bench::vkfft {

namespace {

// The elements are split into equal slabs, and neighbouring groups take the same place in different slabs.
constexpr std::string_view productBody = R"(
    uint first = group / {slabs}u * {threads}u * {each}u + thread;
    uint slab = group % {slabs}u * {slabSize}u;
    Complex a[{each}], b[{each}];
    for (uint i = 0u; i < {each}u; ++i) {{
        uint place = min(first + i * {threads}u, {slabSize}u - 1u);
        a[i] = {many}[slab + place];
        b[i] = {one}[place % {period}u];
    }}
    for (uint i = 0u; i < {each}u; ++i) {{
        uint place = first + i * {threads}u;
        Complex product;
        product.x = a[i].x * b[i].x - a[i].y * b[i].y;
        product.y = a[i].x * b[i].y + a[i].y * b[i].x;
        if (place < {slabSize}u) products[slab + place] = product;
    }}
)";

// A thread reads its nine elements before it writes any.
constexpr std::string_view tensorBody = R"(
    uint place = group * {threads}u + thread;
    if (place >= {period}u) return;
    Complex channels[3], entries[6];
    for (uint i = 0u; i < 3u; ++i) channels[i] = inputs[i * {period}u + place];
    for (uint i = 0u; i < 6u; ++i) entries[i] = kernels[i * {period}u + place];
    for (uint row = 0u; row < 3u; ++row) {{
        Complex sum;
        sum.x = sum.y = 0;
        for (uint column = 0u; column < 3u; ++column) {{
            Complex a = channels[column];
            Complex b = entries[row + column + (row != 0u && column != 0u ? 1u : 0u)];
            sum.x += a.x * b.x - a.y * b.y;
            sum.y += a.x * b.y + a.y * b.x;
        }}
        products[row * {period}u + place] = sum;
    }}
)";

} // namespace

MultiplySource::MultiplySource(const Row& row) {
    const bool isTensor = row.form == Form::Tensor;
    const bool isBank = row.form == Form::Bank;
    const std::int64_t period = volume(row.spectrumGrid());

    // A factor too large to stay in L2 is read from memory once if all items take each part of it together.
    constexpr std::int64_t cachedBytes = 8 << 20;
    const std::int64_t slabs = !isTensor && period * row.binBytes() > cachedBytes ? row.batch : 1;
    const std::int64_t slabSize = row.batch * period / slabs;
    const std::int64_t each = isTensor ? 1 : 32 / row.binBytes();

    groups = slabs * ((slabSize + threads * each - 1) / (threads * each));
    body = fmt::format(fmt::runtime(isTensor ? tensorBody : productBody), fmt::arg("threads", threads),
                       fmt::arg("each", each), fmt::arg("slabs", slabs), fmt::arg("slabSize", slabSize),
                       fmt::arg("period", period), fmt::arg("many", isBank ? "kernels" : "inputs"),
                       fmt::arg("one", isBank ? "inputs" : "kernels"));
}

} // namespace gpuconv::bench::vkfft
