#pragma once

#include "support/catch.hpp"

#include <tiffio.h>

#include <memory>
#include <string>
#include <vector>

namespace gpuconv::cli::test {

/// The tags of a TIFF file, straight from libtiff.
class TiffView {
public:
    explicit TiffView(const std::string& path) : tiff_(nullptr, TIFFClose) {
        TIFFSetWarningHandler(nullptr);
        tiff_.reset(TIFFOpen(path.c_str(), "r"));
        REQUIRE(tiff_);
    }

    TIFF* get() const { return tiff_.get(); }

    template <class T = std::uint16_t>
    T tag(std::uint32_t name) const {
        T value{};
        TIFFGetFieldDefaulted(get(), name, &value);
        return value;
    }

    template <class T, class Count = std::uint32_t>
    std::vector<T> list(std::uint32_t name) const {
        Count count = 0;
        const T* values = nullptr;
        TIFFGetField(get(), name, &count, &values);
        return {values, values + count};
    }

    std::string description() const {
        const char* const text = tag<const char*>(TIFFTAG_IMAGEDESCRIPTION);
        return text == nullptr ? "" : text;
    }

    std::vector<std::uint16_t> extraSamples() const {
        return list<std::uint16_t, std::uint16_t>(TIFFTAG_EXTRASAMPLES);
    }

private:
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
};

} // namespace gpuconv::cli::test
