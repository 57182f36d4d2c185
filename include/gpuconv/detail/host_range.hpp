#pragma once

#include <gpuconv/types.hpp>

#include <array>
#include <iterator>
#include <type_traits>
#include <utility>

#if __has_include(<version>)
#include <version>
#endif
#ifdef __cpp_lib_ranges
#include <ranges>
#endif

/// Which containers convert to a view: those whose elements follow each other in host memory.
namespace gpuconv::detail {

#ifdef __cpp_lib_ranges

template <class R>
inline constexpr bool isContiguous = std::ranges::contiguous_range<R> && std::ranges::sized_range<R>;

/// Whether the elements outlive an argument of this type: it is no temporary, or only refers to them.
template <class R>
inline constexpr bool isBorrowed = std::ranges::borrowed_range<R>;

template <class R>
auto dataOf(R& range) -> decltype(std::ranges::data(range)) {
    return std::ranges::data(range);
}

template <class R>
std::int64_t countOf(const R& range) {
    return std::ranges::ssize(range);
}

#else

template <class R>
auto dataOf(R& range) -> decltype(std::data(range)) {
    return std::data(range);
}

template <class R>
std::int64_t countOf(const R& range) {
    return static_cast<std::int64_t>(std::size(range));
}

// C++17 cannot ask an iterator whether it is contiguous, and a strided column may have `data()` too. So only
// three families count: arrays, vectors of any allocator, and spans.

template <class R, class = void>
inline constexpr bool isVector = false;

template <class R>
inline constexpr bool isVector<R, std::void_t<typename R::allocator_type>> = true;

template <class R, class = void>
inline constexpr bool isSpan = false;

template <class R>
inline constexpr bool isSpan<R, std::void_t<typename R::element_type, typename R::iterator>> = true;

template <class R>
inline constexpr bool isArray = std::is_array_v<R>;

template <class T, std::size_t Size>
inline constexpr bool isArray<std::array<T, Size>> = true;

template <class R, class Plain = std::remove_cv_t<std::remove_reference_t<R>>>
inline constexpr bool isContiguous = isArray<Plain> || isVector<Plain> || isSpan<Plain>;

/// Whether the elements outlive an argument of this type: it is no temporary, or only refers to them.
template <class R>
inline constexpr bool isBorrowed = std::is_lvalue_reference_v<R> || isSpan<std::remove_cv_t<R>>;

#endif

/// It is `const` if the range gives no way to write. Thrust's device vectors give no plain pointer, and so
/// have no element type here.
template <class R>
using ElementOf = std::remove_pointer_t<decltype(detail::dataOf(std::declval<R&>()))>;

template <class R, class = void>
inline constexpr bool isHostRange = false;

template <class R>
inline constexpr bool
    isHostRange<R, std::enable_if_t<isContiguous<R> && isElement<std::remove_cv_t<ElementOf<R>>>>> = true;

template <class R, class = void>
inline constexpr bool isWritableHostRange = false;

template <class R>
inline constexpr bool
    isWritableHostRange<R, std::enable_if_t<isHostRange<R> && !std::is_const_v<ElementOf<R>>>> =
        isBorrowed<R>;

} // namespace gpuconv::detail
