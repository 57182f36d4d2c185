#pragma once

#include <memory>

namespace gpuconv {

/// Gives write access to the state behind a handle. Copies of a handle share their state, so a handle that is
/// not its only owner first takes a copy. The state must have been made as a non-const object.
template <class State>
State& ownedState(std::shared_ptr<const State>& state) {
    if (state.use_count() != 1) {
        state = state ? std::make_shared<State>(*state) : std::make_shared<State>();
    }
    return const_cast<State&>(*state);
}

} // namespace gpuconv
