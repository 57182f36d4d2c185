#pragma once

#include <tiffio.h>

#include <cstdarg>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace gpuconv::cli {

/// An open TIFF file. libtiff's errors are kept for `check`, and its warnings are dropped.
class TiffFile {
public:
    /// `mode` is as for `TIFFOpen`. `failure` starts the message of every error.
    TiffFile(const std::filesystem::path& path, const char* mode, std::string_view failure);

    TiffFile(const TiffFile&) = delete;
    TiffFile& operator=(const TiffFile&) = delete;

    TIFF* get() const { return tiff_.get(); }

    /// Throws libtiff's last error unless a call `succeeded`.
    void check(bool succeeded) const;

    /// A tag of the current page: its value, else the standard's default, else `absent`.
    template <class T>
    T tag(std::uint32_t name, T absent = {}) const {
        TIFFGetFieldDefaulted(get(), name, &absent);
        return absent;
    }

    /// The numbers of a tag that libtiff does not know. They stay valid until the page changes.
    struct PrivateTag {
        TIFFDataType type = TIFF_NOTYPE;
        std::uint32_t count = 0; ///< 0 if the page has no such tag.
        const std::uint8_t* data = nullptr;
    };
    PrivateTag privateTag(std::uint32_t name) const;

    template <class... Args>
    void setTag(std::uint32_t name, Args... args) const {
        check(TIFFSetField(get(), name, args...) == 1);
    }

private:
    static int onError(TIFF* tiff, void* self, const char* module, const char* format, std::va_list args);

    std::string failure_;
    std::string error_;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

} // namespace gpuconv::cli
