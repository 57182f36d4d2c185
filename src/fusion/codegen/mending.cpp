#include "fusion/codegen/mending.hpp"

#include "fusion/codegen/memory/interior.hpp"
#include "fusion/codegen/summation.hpp"

namespace gpuconv::fusion {

namespace {

/// Two results tell: each bin goes into one of their parts, even where a twiddle is exactly i.
ir::Value areFinite(const Values& results) {
    const fft::Complex sum = results.size() > 1 ? results[0] + results[1] : results[0];
    return isFinite(sum.re + sum.im);
}

/// Emits a loop over the results of a butterfly, which gives `visit` the number of each, its coordinate and
/// its direct sum.
void forEachSum(PassContext& context, const ThreadCoord& coord,
                const std::function<void(ir::Value, const ThreadCoord&, const fft::Complex&)>& visit) {
    const Digit& digit = context.pass.digits[coord.stage().digit];
    const int results = coord.stage().butterfly.radix;
    context.builder.comment("Not finite: sum each result directly");
    context.builder.repeat(results, [&](ir::Value k) {
        std::vector<Position> positions = coord.positions();
        positions[digit.axis] = positions[digit.axis] + Position{k, {0, results - 1}} * digit.weight;
        const ThreadCoord placed = coord.at(std::move(positions));
        const Summation sum(context);
        const Summation::Output output = sum.outputAt(placed);
        context.builder.when(output.exists, [&] {
            visit(k, placed,
                  sum.of(placed, {output.positions, context.builder.boolean(true)}, Summation::Speed::Short));
        });
    });
}

} // namespace

void storeMended(PassContext& context, const ThreadCoord& coord, const Values& results) {
    const ArrayAccess sink(context, context.pass.sink);
    const ir::Value isClean = areFinite(results);
    context.builder.when(isClean, [&] { storeSegment(context, context.pass.sink, coord, results); });
    context.builder.when(negation(isClean), [&] {
        forEachSum(context, coord, [&](ir::Value, const ThreadCoord& placed, const fft::Complex& sum) {
            sink.store(placed, {sum});
        });
    });
}

void mendHeld(PassContext& context, const ThreadCoord& coord, const Values& results,
              std::vector<Variable>& held) {
    for (std::size_t k = 0; k < held.size(); ++k) {
        held[k].assign(results[k]);
    }
    context.builder.when(negation(areFinite(results)), [&] {
        forEachSum(context, coord, [&](ir::Value mended, const ThreadCoord&, const fft::Complex& sum) {
            for (std::int64_t k = 0; k < std::ssize(held); ++k) {
                held[k].assign(select(equal(mended, context.builder.integer(k)), sum, held[k].read()));
            }
        });
    });
}

} // namespace gpuconv::fusion
