#pragma once

#include "cuda/cufftdx.hpp"
#include "cuda/peer.hpp"
#include "cuda/storage.hpp"

namespace gpuconv::bench {

class CufftdxPeer final : public Peer {
public:
    static bool fits(const CufftdxKernel& kernel, const Row& row) {
        return row.form == Form::Circular && row.grid == Shape{kernel.length} &&
               row.isDouble() == kernel.isDouble && row.isComplex() == kernel.isComplex;
    }

    /// `storage` must outlive it. `architecture` is 90 for sm_90.
    CufftdxPeer(const CufftdxKernel& kernel, const Row& row, const Storage& storage, int architecture)
        : launch_(kernel.launch), input_(storage.input(row).data),
          spectrum_(storage.kernelSpectrum(row).data), output_(storage.output(row).data),
          batch_(static_cast<unsigned>(row.batch)) {
        if (architecture != kernel.architecture) {
            throw std::runtime_error("configure with -DGPUCONV_CUFFTDX_ARCHITECTURE=" +
                                     std::to_string(architecture));
        }
    }

    std::size_t workBytes() const override { return 0; }
    void prepare(void* /*workArea*/) const override {}
    void run() const override { launch_(input_, spectrum_, output_, batch_); }

private:
    decltype(CufftdxKernel::launch) launch_;
    const void* input_;
    const void* spectrum_;
    void* output_;
    unsigned batch_;
};

} // namespace gpuconv::bench
