#pragma once

#include "backend/backend.hpp"

#include <map>
#include <mutex>
#include <shared_mutex>
#include <vector>

namespace gpuconv::runtime {

/// Orders the calls that share some device memory of the library's, such as a workspace or a filter's
/// spectrum. Whichever threads and streams they come from, the work runs as if in the order of the calls.
/// Only calls that merely read the memory may overlap.
class StreamOrder {
public:
    enum class Use { Read, Write };

    /// One call's right to the memory: while a turn lives, its holder may enqueue work that uses it. The
    /// constructor makes the queue wait for earlier work that conflicts, and the destructor marks the end of
    /// the new work for later turns to wait for.
    class [[nodiscard]] Turn {
    public:
        Turn(StreamOrder& order, backend::Queue& queue, Use use);

        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

        /// Blocks until the queue's work is done. If this turn writes, later turns then have nothing to wait
        /// for.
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
    /// without the lock. So the constructor makes the first use, before any other thread can.
    StreamOrder() { const std::scoped_lock first(turns_); }

    Turn read(backend::Queue& queue) { return {*this, queue, Use::Read}; }
    Turn write(backend::Queue& queue) { return {*this, queue, Use::Write}; }

private:
    /// The latest call on a stream, with a mark at the end of its work.
    struct Call {
        std::uint64_t stream = 0;
        std::unique_ptr<backend::Mark> end;
    };

    /// The calls that a later one may have to wait for.
    struct Calls {
        /// Makes `queue` wait for the calls on other streams that conflict with `use`. `stream` is the
        /// queue's `StreamIdentity::stream`.
        void precede(backend::Queue& queue, std::uint64_t stream, Use use);

        void addWrite(backend::Queue& queue, std::uint64_t stream);
        void addRead(backend::Queue& queue, std::uint64_t stream);

        /// The kind of mark that ends a read. It is `Free` until a second stream comes after a read, so that
        /// a plan on one stream pays nothing for these marks. The price is that the first write on another
        /// stream may make the host wait.
        backend::Mark::Kind readMarks = backend::Mark::Kind::Free;

        Call writer;

        /// At most one for each stream, the oldest first. Each already follows the writer.
        std::vector<Call> readers;
    };

    Calls& callsOf(const backend::StreamIdentity& identity);

    std::shared_mutex turns_; ///< Each turn holds this: shared to read, and exclusively to write.
    std::mutex mutex_;        ///< Guards the calls, which several turns that read may change at once.
    Calls submitted_;         ///< The calls whose work went to the device directly.

    /// The calls recorded in each graph or command buffer, by `StreamIdentity::recording`.
    std::map<std::uint64_t, Calls> recorded_;
};

} // namespace gpuconv::runtime
