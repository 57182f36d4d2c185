#pragma once

#include "files/array.hpp"
#include "files/box.hpp"

#include <filesystem>

namespace gpuconv::cli {

/// An open file of any format, from which any part of its array can be read.
class ArrayReader {
public:
    ArrayReader(const ArrayReader&) = delete;
    ArrayReader& operator=(const ArrayReader&) = delete;
    virtual ~ArrayReader() = default;

    virtual const ArrayInfo& info() const = 0;

    /// Whether the first axis changes fastest in the file, as in Fortran.
    virtual bool isColumnMajor() const { return false; }

    /// The values of a box, dense and row-major, in the precision that holds the file's encoding. `shape` is
    /// that of the array, but may have more or fewer axes of extent 1. Every error names the file.
    Values read(const Shape& shape, const Box& box);

    Values readAll();

protected:
    explicit ArrayReader(std::filesystem::path path) : path_(std::move(path)) {}

    const std::filesystem::path& path() const { return path_; }

private:
    /// `count` elements from `first` on, where they are counted in the file's order. Memory follows what the
    /// file holds, not what its header promises.
    virtual Values readRun(std::int64_t first, std::int64_t count) = 0;

    Values readRuns(const Shape& shape, const Box& box);

    std::filesystem::path path_;
};

} // namespace gpuconv::cli
