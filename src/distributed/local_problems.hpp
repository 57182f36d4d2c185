#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"
#include "operations/formula_builder.hpp"

#include <gpuconv/expr.hpp>

/// The parts that a rank's jobs are made of. They pack and unpack messages through the functions at their
/// load and their store, so that neither takes a pass of its own.
namespace gpuconv::distributed {

/// The elements that an array has at one index along each of the axes `without`, laid out densely as they are
/// in a room. An array of shape (3, 8, 5) without axis 1 has cells of 15 elements, with strides (5, 0, 1).
struct Cell {
    Cell(const fusion::Problem& problem, fusion::Array array, const std::vector<int>& without);

    std::int64_t size = 1;
    Strides strides; ///< For each axis of the problem; 0 along `without` and along an extent of 1.
};

/// Gives an array of the problem the strides of a cell. `outer` has pairs of an axis that the cell is without
/// and its stride, in whole cells.
void layOut(fusion::Problem& problem, fusion::Array array, const Cell& cell,
            const std::vector<std::pair<int, std::int64_t>>& outer);

/// One entry of a filter matrix. Jobs read a filter one entry at a time, since entries may differ in parity
/// and lie in different views.
struct Entry {
    TapsPlace taps;
    std::int64_t offset = 0; ///< Where the entry starts in a cell of the filter, in elements.
    bool isOdd = false;
};

/// The filter's entries, apart from absent ones. A filter that is no matrix is one entry. `isOdd` is an
/// entry's parity along `axis`.
std::vector<Entry> entriesOf(const fusion::Problem& problem, const Cell& cell, int axis);

/// A pointwise problem over `rows` rows of an array, or of one entry if the array is a filter matrix. The
/// input or the filter becomes its input, and the output becomes its output. The caller sets the other side.
fusion::Problem visitOf(const fusion::Problem& problem, fusion::Array array, int cut, std::int64_t rows);

/// Makes a job of the problem that writes the caller's output, with the reductions that follow the spec's
/// store.
fusion::Job lastJob(const Decomposition& decomposition, fusion::Problem problem);

/// Makes expressions for the jobs of one rank.
class Formulas : public FormulaBuilder {
public:
    explicit Formulas(const Decomposition& decomposition);

    /// The element's value, as the engine gives it to a function: at a store, the job's result.
    Expr value(bool isComplex) const;

    /// The element's index along the axis with this label.
    Expr index(int label) const;

    /// The element's offset within its cell of an array. For a filter matrix, a job takes one entry, and
    /// `Compute::numbers` must start with that entry's `Entry::offset`.
    Expr offsetIn(const Cell& cell, const fusion::Problem& problem, fusion::Array array) const;

    /// Reserves the first `elements` of a room, and gives them as memory for formulas. The room must be one
    /// of the `roomsAsArrays`.
    fusion::Memory memory(RankProgram& program, Room room, Type type, std::int64_t elements) const;

    /// Rewrites a function so that it sees `index`, instead of the element's own, along the axis with this
    /// label.
    fusion::Function at(const fusion::Function& function, int label, const Expr& index) const;

    /// Replaces the problem's input by an expression, which does any reading itself.
    static void generate(fusion::Problem& problem, const Expr& value);

    /// Replaces the problem's output by these writes.
    void scatter(fusion::Problem& problem, std::vector<fusion::Write> writes) const;

private:
    /// A coordinate with bounds that hold for any array, since one builder serves jobs of many shapes.
    Expr unboundedCoordinate(fusion::Steps steps) const;

    std::size_t labels_; ///< The number of axis labels, which is the length of a coordinate's steps.
    int arrays_;         ///< How many arrays the operations have. The rooms are numbered after them.
};

/// Whether the input is complex after `onLoad`.
bool loadsComplex(const fusion::Problem& problem);

} // namespace gpuconv::distributed
