#pragma once

#include "distributed/decomposition.hpp"
#include "distributed/rank_program.hpp"
#include "operations/formula_builder.hpp"

#include <gpuconv/expr.hpp>

/// The parts that a rank's jobs are made of. They pack and unpack messages through the functions at their
/// load and their store, so that neither takes a pass of its own.
namespace gpuconv::distributed {

/// The elements that an array has at one place along some axes. In a room they lie densely.
struct Cell {
    Cell(const fusion::Problem& problem, fusion::Array array, const std::vector<int>& without);

    std::int64_t size = 1;
    Strides strides; ///< For each axis of the problem; 0 for those that it is without.
};

/// Gives an array the strides of a cell, with these for the other axes in units of whole cells.
void layOut(fusion::Problem& problem, fusion::Array array, const Cell& cell,
            const std::vector<std::pair<int, std::int64_t>>& outer);

/// A kernel is taken one entry at a time, since entries may differ in parity and in their view.
struct Entry {
    TapsPlace taps;
    std::int64_t offset = 0; ///< In a cell.
    bool isOdd = false;
};

/// Those that are present. A kernel that is no matrix is one entry. Parity is that along `axis`.
std::vector<Entry> entriesOf(const fusion::Problem& problem, const Cell& cell, int axis);

/// A visit to each element of an array, or of one entry of a kernel, with so many rows along the cut. Its
/// input is that array, or else its output is.
fusion::Problem visitOf(const fusion::Problem& problem, fusion::Array array, int cut, std::int64_t rows);

/// The job that ends in the caller's output, with the reductions of its store.
fusion::Job lastJob(const Decomposition& decomposition, fusion::Problem problem);

/// Makes expressions for the jobs of one rank.
class Formulas : public FormulaBuilder {
public:
    explicit Formulas(const Decomposition& decomposition);

    /// What the job has before its store.
    Expr value(bool isComplex) const;

    /// Along the axis with this label.
    Expr index(int label) const;

    /// The offset in a cell of an array. For the kernel, the call's first number is that of the entry.
    Expr offsetIn(const Cell& cell, const fusion::Problem& problem, fusion::Array array) const;

    /// One of the call's numbers, from 0 to `highest`.
    Expr number(int which, std::int64_t highest) const;

    /// The first elements of a room, which it reserves.
    fusion::Memory memory(RankProgram& program, Room room, Type type, std::int64_t elements) const;

    /// The same function at another index along an axis.
    fusion::Function at(const fusion::Function& function, int label, const Expr& index) const;

    /// In place of the problem's input, and of its output.
    static void generate(fusion::Problem& problem, const Expr& value);
    void scatter(fusion::Problem& problem, std::vector<fusion::Write> writes) const;

private:
    /// One builder serves jobs of many shapes, so its coordinates have the bounds of any array.
    Expr unboundedCoordinate(fusion::Steps steps) const;

    std::size_t labels_;
    int arrays_;
};

/// Whether the input is complex after `onLoad`.
bool loadsComplex(const fusion::Problem& problem);

} // namespace gpuconv::distributed
