#include "small_rows.hpp"

#include <algorithm>

namespace gpuconv::bench {

const std::vector<SmallRow>& smallRows() {
    constexpr Type r32 = Type::Float32;
    constexpr Type bf16 = Type::BFloat16;
    using enum Boundary;
    static const std::vector<SmallRow> table{
        {33, "r32 2^28 with 9 taps", r32, {1 << 28}, {9}, {0}, 0.55},
        {34, "r32 16 x 4096^2 with 3 x 3", r32, {16, 4096, 4096}, {1, 3, 3}, {1, 2}, 0.57},
        {35, "r32 16 x 4096^2 with 5 x 5 reflect", r32, {16, 4096, 4096}, {1, 5, 5}, {1, 2}, 0.60, Reflect},
        {36,
         "r32 16 x 4096^2 separable 17 reflect",
         r32,
         {16, 4096, 4096},
         {1, 17, 17},
         {1, 2},
         0.78,
         Reflect,
         true},
        {37,
         "uint8 32 x 2160 x 3840 x 3 with 3 x 3 nearest",
         Type::UInt8,
         {32, 2160, 3840, 3},
         {1, 3, 3, 1},
         {1, 2},
         0.78,
         Nearest},
        {38, "r32 512 x 512 x 1024 with 3 x 3 x 3", r32, {512, 512, 1024}, {3, 3, 3}, {0, 1, 2}, 0.67},
        {39,
         "r64 256 x 512 x 512 with 3 x 3 x 3 wrap",
         Type::Float64,
         {256, 512, 512},
         {3, 3, 3},
         {0, 1, 2},
         0.35,
         Wrap},
        {40,
         "r32 512 x 512 x 1024 separable 17 reflect",
         r32,
         {512, 512, 1024},
         {17, 17, 17},
         {0, 1, 2},
         1.40,
         Reflect,
         true},
        {41,
         "bf16 8 x 4096 x 8192 with 4 causal taps each",
         bf16,
         {8, 4096, 8192},
         {1, 4096, 4},
         {2},
         0.32,
         Zero,
         false,
         Mode::Causal},
        {42,
         "bf16 128 x 384 x 56 x 56 with 7 x 7 each",
         bf16,
         {128, 384, 56, 56},
         {1, 384, 7, 7},
         {2, 3},
         0.38},
    };
    return table;
}

ConvolutionSpec SmallRow::spec() const {
    auto spec = ConvolutionSpec(type, input, kernel)
                    .kernelType(kernelType())
                    .axes(axes)
                    .mode(mode)
                    .boundary(boundary);
    return isSeparable ? spec.separable() : spec;
}

SmallRow SmallRow::shrunk(std::int64_t factor) const {
    SmallRow row = *this;
    for (; factor > 1 && std::ranges::max(row.input) >= 16; factor /= 2) {
        const auto a = std::ranges::max_element(row.input) - row.input.begin();
        row.kernel[a] /= kernel[a] == input[a] ? 2 : 1;
        row.input[a] /= 2;
    }
    return row;
}

} // namespace gpuconv::bench
