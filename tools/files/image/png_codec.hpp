#pragma once

#include "support/refuse.hpp"

#include <png.h>

#include <bit>
#include <csetjmp>
#include <string>

namespace gpuconv::cli {

/// libpng's state for one file.
class PngCodec {
public:
    enum class Direction { Read, Write };

    explicit PngCodec(Direction direction) : direction_(direction) {
        const auto create = direction == Direction::Read ? png_create_read_struct : png_create_write_struct;
        png_ = create(PNG_LIBPNG_VER_STRING, this, onError, [](png_structp, png_const_charp) {});
        info_ = png_create_info_struct(png_);
        if (info_ == nullptr) {
            destroy();
            throw std::bad_alloc();
        }
        png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    }

    PngCodec(const PngCodec&) = delete;
    PngCodec& operator=(const PngCodec&) = delete;
    ~PngCodec() { destroy(); }

    /// Runs calls to libpng. An error jumps out of `calls`, so it must hold nothing with a destructor.
    template <class Calls>
    void run(const Calls& calls) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            refuse("{}", error_);
        }
        calls(png_, info_);
    }

private:
    static void onError(png_structp png, png_const_charp message) {
        static_cast<PngCodec*>(png_get_error_ptr(png))->error_ = message;
        png_longjmp(png, 1);
    }

    void destroy() {
        if (direction_ == Direction::Read) {
            png_destroy_read_struct(&png_, &info_, nullptr);
        } else {
            png_destroy_write_struct(&png_, &info_);
        }
    }

    Direction direction_;
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
    std::string error_;
};

/// In memory each sample has whole bytes, in the machine's order, and keeps its value.
inline void useNativeSamples(png_structp png) {
    png_set_packing(png);
    if constexpr (std::endian::native == std::endian::little) {
        png_set_swap(png);
    }
}

} // namespace gpuconv::cli
