#pragma once

#include "files/array_reader.hpp"
#include "files/quantize.hpp"

#include <filesystem>
#include <memory>

/// Arrays in files of any format, which the extension names. Every error names the file.
namespace gpuconv::cli {

/// A file of no known extension is given to libsndfile, which goes by its contents.
std::unique_ptr<ArrayReader> openArray(const std::filesystem::path& path);

/// Opens a file, and reads all of it.
Array readArray(const std::filesystem::path& path);

/// Whether libsndfile is the one to read the file.
bool namesSound(const std::filesystem::path& path);

/// How the file will store an array like `result`, as near to its encoding as the format allows. Refuses a
/// format that cannot hold it, and a place where no file can be put.
ArrayInfo fitToFile(const ArrayInfo& result, const std::filesystem::path& path);

/// What happens to values outside the range of a file's encoding.
enum class Excess {
    /// A picture stops at black and white. Any other file is written in float, or refused if it cannot be.
    Keep,
    Clip,
    Normalize,
};

/// Writes an array as `fitToFile` says. If that fails, an existing file stays as it was.
Clipping writeArray(const Array& array, const std::filesystem::path& path, Excess excess = Excess::Keep);

/// The same, for values that are never all in memory, unless the file is a PNG. `start` gives them from
/// the beginning. It is called again to normalise them, or if they turn out to need a wider encoding.
Clipping writePieces(const ArrayInfo& info, const std::function<Pieces()>& start,
                     const std::filesystem::path& path, Excess excess = Excess::Keep);

} // namespace gpuconv::cli
