#pragma once

#include "files/array.hpp"
#include "files/quantize.hpp"

#include <filesystem>

/// Arrays in files of any format, which the extension names. Every error names the file.
namespace gpuconv::cli {

Array readArray(const std::filesystem::path& path);

/// Whether a `SoundReader` is the one to read the file.
bool namesSound(const std::filesystem::path& path);

/// How the file will store an array like `result`, as near to its encoding as the format allows. Refuses a
/// format that cannot hold it, and a place where no file can be put.
ArrayInfo fitToFile(const ArrayInfo& result, const std::filesystem::path& path);

/// Writes an array whose info came from `fitToFile`. If that fails, an existing file stays as it was.
Clipping writeArray(Array array, const std::filesystem::path& path);

/// The same. Only the writers of images hold more than one piece in memory.
Clipping writePieces(const ArrayInfo& info, const Pieces& pieces, const std::filesystem::path& path);

} // namespace gpuconv::cli
