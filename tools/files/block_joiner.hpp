#pragma once

#include "files/array.hpp"
#include "files/scratch_file.hpp"
#include "files/tiling.hpp"

#include <memory>

namespace gpuconv::cli {

/// Turns what the blocks of a tiling give into the pieces that a writer takes, which are in row-major order.
///
/// Blocks of whole rows are in that order already. Blocks that lie side by side are not, so a band of them
/// is gathered in a scratch file and then read from front to back.
class BlockJoiner {
public:
    /// Gives the result of the block with that number, in the shape `Tiling::resultBlock`.
    using Source = std::function<Values(std::int64_t)>;

    /// An element has `parts` numbers. The scratch file, if one is needed, lies beside `output`.
    BlockJoiner(Tiling tiling, int parts, Precision precision, const std::filesystem::path& output);

    /// The result from its beginning. It asks `source` for each block once, in order. Pieces from an earlier
    /// call must not be used any more.
    Pieces start(Source source);

private:
    std::optional<Values> nextPiece();

    /// The next block's result, without what reaches past the end of the whole.
    Values takeBlock();

    void gatherBand();

    Tiling tiling_;
    int parts_;

    /// The first axis along which a block gives more than one element. A band is all the blocks that have
    /// the same place along the axes up to that one.
    std::size_t bandAxis_ = 0;
    std::int64_t blocksPerBand_ = 1;
    std::unique_ptr<ScratchFile> band_; ///< Null if a band is a single block.

    Source source_;
    std::int64_t nextBlock_ = 0;

    // In numbers.
    std::int64_t bandSize_ = 0;
    std::int64_t bandGiven_ = 0;
};

} // namespace gpuconv::cli
