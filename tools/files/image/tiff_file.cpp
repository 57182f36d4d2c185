#include "files/image/tiff_file.hpp"

#include "support/refuse.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

namespace gpuconv::cli {
namespace {

/// What a handler returns to keep libtiff from printing.
constexpr int handled = 1;

} // namespace

TiffFile::TiffFile(const std::filesystem::path& path, const char* mode, std::string_view failure)
    : failure_(failure) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), onError, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, std::va_list) { return handled; }, nullptr);
    tiff_.reset(TIFFOpenExt(path.string().c_str(), mode, options.get()));
    check(tiff_ != nullptr);
}

void TiffFile::check(bool succeeded) const {
    if (!succeeded) {
        refuse("{}{}{}", failure_, error_.empty() ? "" : ": ", error_);
    }
}

TiffFile::PrivateTag TiffFile::privateTag(std::uint32_t name) const {
    const TIFFField* const field = TIFFFindField(get(), name, TIFF_ANY);
    if (field == nullptr || TIFFFieldSetGetCountSize(field) != 4) {
        return {};
    }
    PrivateTag tag{TIFFFieldDataType(field)};
    TIFFGetField(get(), name, &tag.count, &tag.data);
    return tag;
}

int TiffFile::onError(TIFF* /*tiff*/, void* self, const char* /*module*/, const char* format,
                      std::va_list args) {
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, args);
    std::ranges::replace(message, '\n', ' ');
    static_cast<TiffFile*>(self)->error_ = message.data();
    return handled;
}

} // namespace gpuconv::cli
