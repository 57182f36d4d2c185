#include "runtime/stream_order.hpp"

#include <algorithm>

namespace gpuconv::runtime {

namespace {

using Kind = backend::Mark::Kind;

/// The most streams whose reads are remembered. A read on one more stream waits for the oldest of them, and
/// stands for both from then on.
constexpr std::size_t mostReaders = 64;

/// The most graphs or command buffers whose calls are remembered. Nothing tells the library when the
/// recording of one ends, so the oldest is forgotten to make room.
constexpr std::size_t mostRecordings = 16;

} // namespace

void StreamOrder::Calls::precede(backend::Queue& queue, std::uint64_t stream, Use use) {
    const auto follow = [&](const Call& call) {
        if (call.end && call.stream != stream) {
            queue.follow(*call.end);
        }
    };
    const bool hasRead = std::ranges::find(readers, stream, &Call::stream) != readers.end();
    if (!hasRead) {
        follow(writer);
    }
    if (!hasRead && !readers.empty()) {
        readMarks = Kind::Exact;
    }
    if (use == Use::Write) {
        std::ranges::for_each(readers, follow);
    }
}

void StreamOrder::Calls::addWrite(backend::Queue& queue, std::uint64_t stream) {
    // The reader on this stream stays, so that a loop of writes and reads makes no new marks.
    std::erase_if(readers, [&](const Call& reader) { return reader.stream != stream; });
    writer.stream = stream;
    queue.mark(writer.end, Kind::Exact);
}

void StreamOrder::Calls::addRead(backend::Queue& queue, std::uint64_t stream) {
    if (const auto known = std::ranges::find(readers, stream, &Call::stream); known != readers.end()) {
        queue.mark(known->end, readMarks);
        return;
    }
    if (readers.size() == mostReaders) {
        queue.follow(*readers.front().end);
        readers.erase(readers.begin());
    }
    Call reader{stream};
    queue.mark(reader.end, readMarks);
    if (reader.end) {
        readers.push_back(std::move(reader));
    }
}

StreamOrder::Calls& StreamOrder::callsOf(const backend::StreamIdentity& identity) {
    if (identity.recording == 0) {
        return submitted_;
    }
    if (recorded_.size() == mostRecordings && !recorded_.contains(identity.recording)) {
        recorded_.erase(recorded_.begin());
    }
    Calls& calls = recorded_[identity.recording];
    calls.readMarks = Kind::Exact; // In a recording, the marks become the graph's edges.
    return calls;
}

StreamOrder::Turn::Turn(StreamOrder& order, backend::Queue& queue, Use use)
    : order_(order), queue_(queue), use_(use), identity_(queue.identity()) {
    if (use == Use::Read) {
        reading_ = std::shared_lock(order.turns_);
    } else {
        writing_ = std::unique_lock(order.turns_);
    }

    const std::scoped_lock lock(order.mutex_);
    if (identity_.recording != 0) {
        // The caller orders the replays of a recording, but need not know that a filter is still being
        // prepared. So recorded work also follows the last write that was submitted directly.
        order.submitted_.precede(queue, identity_.stream, Use::Read);
    }
    order.callsOf(identity_).precede(queue, identity_.stream, use);
}

/// A call that throws may have enqueued a part of its work, so it is marked too.
StreamOrder::Turn::~Turn() { // NOLINT(bugprone-exception-escape): only if the host is out of memory
    const std::scoped_lock lock(order_.mutex_);
    if (isComplete_) {
        order_.submitted_.writer = {};
        order_.submitted_.readers.clear();
        return;
    }
    try {
        Calls& calls = order_.callsOf(identity_);
        if (use_ == Use::Write) {
            calls.addWrite(queue_, identity_.stream);
        } else {
            calls.addRead(queue_, identity_.stream);
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch): a lost device or capture fails the next call too
    }
}

void StreamOrder::Turn::wait() {
    queue_.wait();
    isComplete_ = use_ == Use::Write;
}

} // namespace gpuconv::runtime
