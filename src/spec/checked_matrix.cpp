#include "spec/checked_matrix.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

namespace gpuconv {
namespace {

using fusion::Axis;
using fusion::Mix;

constexpr std::int64_t mostChannels = 4096;

/// For a spec with no matrix, throws if it has a setting that needs one.
void refuseWithoutMatrix(const Settings& settings) {
    const bool hasChannels = settings.channelAxis && settings.hasOperations();
    const std::initializer_list<std::pair<bool, std::string_view>> settingsOfMatrices{
        {settings.channelAxis && !hasChannels, "channelAxis"},
        {!settings.absent.empty(), "absent"},
        {!settings.entryParities.empty(), "the parity of an entry"},
        {settings.input.isSeparate && !hasChannels, "separateInputs"},
        {settings.filter.isSeparate, "separateEntries"},
        {settings.output.isSeparate && !hasChannels, "separateOutputs"}};
    for (const auto& [isSet, name] : settingsOfMatrices) {
        if (isSet) {
            fail(invalid, "{} is set, but the kernel is not a matrix; set matrix(form) too", name);
        }
    }
}

/// The number of an entry, counted by rows. A symmetric or Hermitian matrix counts only its upper triangle,
/// so (i, j) and (j, i) have the same number.
int numberOf(Settings::Entry entry, const Mix& mix, std::string_view setting) {
    const auto [row, column] = entry;
    if (row < 0 || row >= mix.rows || column < 0 || column >= mix.columns) {
        fail(invalid, "{} names entry ({}, {}), but the matrix is {} by {}", setting, row, column, mix.rows,
             mix.columns);
    }
    const auto [r, c] = std::minmax(row, column);
    return mix.form == Matrix::Full ? row * mix.columns + column : r * (2 * mix.rows - 1 - r) / 2 + c;
}

/// Throws a more helpful error if a filter that should be a triangle of entries looks like a whole square
/// matrix, which is the usual cause of a wrong size. The entries were expected `back` axes from the end of
/// `shape`. A square's second axis was then taken for a convolved one, or its first for a batch, so both
/// places are tried.
void refuseSquare(Shape shape, std::int64_t back, std::int64_t channels) {
    const std::int64_t entries = std::ssize(shape) - back;
    for (const std::int64_t rows : {entries, entries - 1}) {
        if (rows >= 0 && rows + 2 < std::ssize(shape) && shape[rows] == shape[rows + 1] &&
            (channels == 1 || channels == shape[rows])) {
            const Shape given = shape;
            const std::int64_t n = shape[rows];
            shape.erase(shape.begin() + rows);
            shape[rows] = n * (n + 1) / 2;
            fail(invalid,
                 "the kernel of shape {} looks like a whole {} by {} matrix, but a symmetric or Hermitian "
                 "one is "
                 "given as its upper triangle on one axis: the expected shape is {}; or use Matrix::Full",
                 given, n, n, shape);
        }
    }
}

} // namespace

Mix checkedMix(const Settings& settings, std::vector<Axis>& axes) {
    if (!settings.matrix) {
        refuseWithoutMatrix(settings);
        return {};
    }
    const auto row = std::ranges::find(axes, fusion::Channel::Row, &Axis::channel);
    const auto column = row + 1;
    const bool isFull = settings.matrix == Matrix::Full;
    column->extent.bound = column->input.count;
    row->extent.bound = row->output.count = isFull ? row->filter.count : column->extent.bound;
    if (std::max(row->extent.bound, column->extent.bound) > mostChannels) {
        fail(ErrorCode::LimitExceeded, "the matrix is {} by {}; it may have at most {} rows and columns",
             row->extent.bound, column->extent.bound, mostChannels);
    }

    Mix mix{*settings.matrix, static_cast<int>(row->extent.bound), static_cast<int>(column->extent.bound)};
    if (row->filter.count * column->filter.count != mix.entries()) {
        if (!isFull) {
            refuseSquare(settings.filter.shape, axes.end() - column, mix.columns);
        }
        Shape expected = settings.filter.shape;
        expected[std::ssize(expected) - (axes.end() - column)] = isFull ? mix.columns : mix.entries();
        fail(invalid,
             "the input has {} channels along axis {}, so the kernel needs {} {}: its shape is {}, but the "
             "expected shape is {}",
             mix.columns, row->label, isFull ? mix.columns : mix.entries(),
             isFull ? "columns" : "entries in its triangle", settings.filter.shape, expected);
    }

    std::set<int> absent;
    for (const Settings::Entry& entry : settings.absent) {
        absent.insert(numberOf(entry, mix, "absent"));
    }
    mix.absent.assign(absent.begin(), absent.end());
    return mix;
}

void setParities(Axis& axis, const Mix& mix, const Settings& settings, const Broadcast& broadcast) {
    const std::optional<Parity> ofAll = broadcast.valueOn(axis.label, settings.parity, "parity");
    std::map<int, Parity> ofEntries;
    for (const auto& [entry, number, parity] : settings.entryParities) {
        if (broadcast.convolvedAxis(number, "parity") == axis.label) {
            ofEntries[numberOf(entry, mix, "parity")] = parity;
        }
    }

    axis.isSymmetric = ofAll || !ofEntries.empty();
    for (int entry = 0; entry < mix.entries() && (ofAll || !ofEntries.empty()); ++entry) {
        const std::optional<Parity> parity = ofEntries.contains(entry) ? ofEntries[entry] : ofAll;
        axis.isSymmetric = axis.isSymmetric && (parity || std::ranges::binary_search(mix.absent, entry));
        if (parity && checkedEnum(*parity, Parity::Odd, "parity") == Parity::Odd) {
            axis.oddEntries.push_back(entry);
        }
    }
}

} // namespace gpuconv
