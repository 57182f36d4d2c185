#pragma once

#include "backend/backend.hpp"

#include <map>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace gpuconv::runtime {

/// Orders the calls that share device memory of the library's, such as a workspace or a kernel's spectrum.
/// From any threads and on any streams, the work runs as if in the order of the calls; only calls that read
/// may overlap.
class StreamOrder {
public:
    enum class Use { Read, Write };

    /// While it lives, its holder may enqueue work that uses the memory.
    class [[nodiscard]] Turn {
    public:
        Turn(StreamOrder& order, backend::Queue& queue, Use use);

        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

        /// Waits for the work of a turn that writes. Later turns then have nothing to wait for.
        void wait();

    private:
        StreamOrder& order_;
        backend::Queue& queue_;
        Use use_;
        backend::StreamIdentity identity_;
        std::shared_lock<std::shared_mutex> reading_;
        std::unique_lock<std::shared_mutex> writing_;
        bool isComplete_ = false;
    };

    /// MinGW sets up a shared mutex at its first use, and if two threads get there together, one goes on
    /// without the lock. So the first use is here.
    StreamOrder() { const std::scoped_lock first(turns_); }

    Turn read(backend::Queue& queue) { return {*this, queue, Use::Read}; }
    Turn write(backend::Queue& queue) { return {*this, queue, Use::Write}; }

private:
    /// The latest call on a stream.
    struct Call {
        std::uint64_t stream = 0;
        std::unique_ptr<backend::Mark> end;
    };

    /// The calls that a later one may have to wait for.
    struct Calls {
        /// Makes a queue wait for the calls that conflict with a use. `stream` is that of its identity.
        void precede(backend::Queue& queue, std::uint64_t stream, Use use);

        void addWrite(backend::Queue& queue, std::uint64_t stream);
        void addRead(backend::Queue& queue, std::uint64_t stream);

        /// Until a second stream comes after a read, the marks of reads are free, so that a plan on one
        /// stream pays nothing for them. The price is that the first write on another stream may wait on the
        /// host.
        backend::Mark::Kind readMarks = backend::Mark::Kind::Free;

        Call writer;
        std::vector<Call> readers; ///< Each already follows the writer. The oldest is first.
    };

    Calls& callsOf(const backend::StreamIdentity& identity);

    std::shared_mutex turns_;
    std::mutex mutex_; ///< Turns that read take it in turn, to change the calls.
    Calls submitted_;
    std::map<std::uint64_t, Calls> recorded_; ///< By `StreamIdentity::recording`.
};

} // namespace gpuconv::runtime
