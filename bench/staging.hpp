#pragma once

#include "random.hpp"
#include "rows.hpp"

#include <gpuconv/buffer.hpp>

#include <complex>
#include <cstddef>
#include <memory>
#include <span>

namespace gpuconv::bench {

/// Host memory for any one array of the chosen rows; each use replaces the last. All rows share it, because
/// fresh pages cost more than the copies to and from a device.
class Staging {
public:
    explicit Staging(const std::vector<Row>& rows);

    /// The input of an inverse transform is the spectrum of these samples.
    ConstView random(const Row& row, Operand operand);

    /// An output of NaN.
    ConstView poison(const Row& row);

    std::span<const std::byte> download(const Buffer& output);

    /// These look at an output that was downloaded.
    bool isFinite(const Row& row) const;
    std::complex<double> outputAt(const Row& row, std::int64_t index) const;

private:
    struct Release {
        void operator()(void* memory) const { ::operator delete(memory); }
    };

    std::unique_ptr<void, Release> memory_;
};

} // namespace gpuconv::bench
