#include "distributed/error_consensus.hpp"

#include "support/fail.hpp"

#include <new>
#include <utility>

namespace gpuconv::distributed {

void ErrorConsensus::attempt(const std::function<void()>& work) {
    if (failure_) {
        return;
    }
    try {
        work();
    } catch (const Error& error) {
        failure_ = error;
    } catch (const std::bad_alloc&) {
        failure_.emplace(ErrorCode::OutOfMemory, "the host is out of memory");
    } catch (const std::exception& error) {
        failure_.emplace(invalid, error.what());
    } catch (...) {
        failure_.emplace(invalid, "an operation threw something that is no std::exception");
    }
}

void ErrorConsensus::agree() {
    const std::optional<Error> own = std::exchange(failure_, std::nullopt);
    const auto first = static_cast<int>(network_.least(own ? network_.rank() : network_.size()));
    if (first == network_.size()) {
        return;
    }
    const std::string text =
        network_.broadcast(own ? static_cast<char>(own->code()) + std::string(own->what()) : "", first);
    fail(static_cast<ErrorCode>(text.front()), "on rank {}: {}", first, text.substr(1));
}

} // namespace gpuconv::distributed
