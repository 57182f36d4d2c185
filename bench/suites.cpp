#include "suites.hpp"

#include "generated_rows.hpp"

#include <algorithm>
#include <array>

namespace gpuconv::bench {

namespace {

/// The aim is the plain plan's time, plus 5 % and the share of the operations' own bytes.
Row withOperations(const Row& plain, Operations operations) {
    Row row = plain;
    row.operations = operations;
    row.target = 1 / (0.05 + static_cast<double>(row.floorBytes()) / static_cast<double>(plain.floorBytes()));
    return row;
}

Row asTransform(Row row, Form form) {
    row.form = form;
    row.target = 0.9;
    return row;
}

} // namespace

std::vector<Row> candidates(Suite suite, std::uint64_t seed) {
    switch (suite) {
        case Suite::Random: return randomRows(seed);
        case Suite::Lengths: return lengthRows();
        default: return rows();
    }
}

bool isDefault(Suite suite, const Row& row) {
    // Complex and real in one launch, a long transform, and two axes.
    constexpr std::array withOperations{2, 4, 12, 16};
    return suite != Suite::Operations || std::ranges::count(withOperations, row.id) > 0;
}

std::vector<Row> variants(Suite suite, const Row& row) {
    if (suite != Suite::Operations && suite != Suite::Fft) {
        return {row};
    }
    if (row.form != Form::Circular) {
        return {};
    }
    if (suite == Suite::Operations) {
        Row baseline = row;
        baseline.series = Series::Baseline;
        return {baseline, withOperations(row, Operations::Formulas),
                withOperations(row, Operations::WindowArray)};
    }
    return {asTransform(row, Form::Forward), asTransform(row, Form::Inverse)};
}

} // namespace gpuconv::bench
