#pragma once

#include <gpuconv/types.hpp>

#include <type_traits>
#include <utility>

namespace gpuconv {

/// The library's one way into its public classes. Each of them keeps all that is private in a member
/// `state_`, and names this struct as its friend.
struct detail::Access {
    template <class Handle>
    static auto& state(Handle& handle) {
        return handle.state_;
    }

    /// Calls a private constructor.
    template <class Handle, class... Arguments>
    static Handle make(Arguments&&... arguments) {
        return Handle(std::forward<Arguments>(arguments)...);
    }
};

/// The private state of a public object, whether its `state_` is that state or a smart pointer to it.
template <class Handle>
auto& stateOf(const Handle& handle) {
    auto& state = detail::Access::state(handle);
    if constexpr (requires { state.get(); }) {
        return *state;
    } else {
        return state;
    }
}

template <class Handle>
using StateOf = std::remove_cvref_t<decltype(stateOf(std::declval<Handle>()))>;

} // namespace gpuconv
