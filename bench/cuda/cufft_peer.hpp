#pragma once

#include "cuda/fft_plan.hpp"
#include "cuda/peer.hpp"
#include "cuda/storage.hpp"
#include "peers.hpp"

namespace gpuconv::bench {

/// A convolution as a careful user of cuFFT writes it: forward, multiply, inverse, with the scale in the
/// kernel's spectrum. An open row is copied into zeros that are written only once, and cropped at the end.
class CufftPeer final : public Peer {
public:
    /// `storage` must outlive it. `architecture` is 90 for sm_90.
    CufftPeer(const Row& row, PeerKind kind, const Storage& storage, int architecture);

    std::size_t workBytes() const override;
    void prepare(void* workArea) const override;
    void run() const override;

private:
    bool padded_;
    bool multipliesApart_;
    decltype(&multiply) multiply_;
    FftPlan forward_;
    FftPlan inverse_;

    Array input_;
    Array output_;
    Array paddedInput_;
    Array paddedOutput_;

    // product_ = many_ * one_, and the forward transform writes one of the two factors.
    Array many_;
    void* one_;
    void* inputSpectrum_;
    void* product_;
};

} // namespace gpuconv::bench
