#pragma once

#include "cuda/fft_plan.hpp"
#include "cuda/peer.hpp"
#include "cuda/storage.hpp"

namespace gpuconv::bench {

/// cuFFT's plain transform, out of place. A real inverse is free to overwrite its input, so only its first
/// run has a result to check.
class TransformPeer final : public Peer {
public:
    /// `storage` must outlive it.
    TransformPeer(const Row& row, const Storage& storage)
        : direction_(row.form == Form::Forward ? CUFFT_FORWARD : CUFFT_INVERSE),
          plan_(transformType(row.type, direction_), row.grid, row.batch), input_(storage.input(row).data),
          output_(storage.output(row).data) {}

    std::size_t workBytes() const override { return plan_.workBytes(); }
    void prepare(void* workArea) const override { plan_.setWorkArea(workArea); }
    void run() const override { plan_.run(input_, output_, direction_); }

private:
    int direction_;
    FftPlan plan_;
    void* input_;
    void* output_;
};

} // namespace gpuconv::bench
