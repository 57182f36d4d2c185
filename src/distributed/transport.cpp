#include "distributed/transport.hpp"

namespace gpuconv::distributed {
namespace {

using Parcel = Network::Parcel;

backend::Binding placeOf(const Message& message, const Rooms& rooms) {
    return rooms[static_cast<std::size_t>(message.room)].movedBy(message.byteOffset);
}

/// The layout of a list of messages in host memory. A message that starts within or right after the copy
/// before it, in the same room, joins that copy between device and host.
struct Staging {
    explicit Staging(const std::vector<Message>& messages) {
        for (const Message& message : messages) {
            const std::int64_t end = copies.empty() ? 0 : copies.back().byteOffset + copies.back().bytes;
            if (copies.empty() || message.room != copies.back().room ||
                message.byteOffset < copies.back().byteOffset || message.byteOffset > end) {
                copies.push_back({.room = message.room, .byteOffset = message.byteOffset});
            }
            Message& copy = copies.back();
            const std::int64_t skipped = message.byteOffset - copy.byteOffset;
            const std::int64_t more = std::max<std::int64_t>(skipped + message.bytes - copy.bytes, 0);
            starts.push_back(bytes - copy.bytes + skipped);
            copy.bytes += more;
            bytes += more;
        }
    }

    template <class Copy>
    void forEachCopy(std::byte* host, const Rooms& rooms, const Copy& copy) const {
        for (const Message& each : copies) {
            copy(placeOf(each, rooms), std::span(std::exchange(host, host + each.bytes), each.bytes));
        }
    }

    std::vector<Message> copies;      ///< The ranges of rooms to copy. They follow each other on the host.
    std::vector<std::int64_t> starts; ///< Each message's byte offset on the host.
    std::int64_t bytes = 0;
};

template <class Start>
std::vector<Parcel> parcelsOf(const std::vector<Message>& messages, const Start& startOf) {
    std::vector<Parcel> parcels(messages.size());
    for (std::size_t m = 0; m < messages.size(); ++m) {
        parcels[m] = {messages[m].peer, std::span(startOf(m), messages[m].bytes)};
    }
    return parcels;
}

std::vector<Parcel> onHost(const std::vector<Message>& messages, const Staging& staging, std::byte* host) {
    return parcelsOf(messages, [&](std::size_t m) { return host + staging.starts[m]; });
}

std::vector<Parcel> onDevice(const std::vector<Message>& messages, const Rooms& rooms) {
    return parcelsOf(messages, [&](std::size_t m) {
        const backend::Binding place = placeOf(messages[m], rooms);
        const std::uint64_t address = place.memory->address() + place.byteOffset;
        return reinterpret_cast<std::byte*>(address); // NOLINT(performance-no-int-to-ptr)
    });
}

/// Keeps only the messages that `rank` sends to itself if `isOwn`, and otherwise only those with other ranks.
Exchange messagesOf(Exchange exchange, int rank, bool isOwn) {
    for (std::vector<Message>* messages : {&exchange.sends, &exchange.receives}) {
        std::erase_if(*messages, [&](const Message& message) { return (message.peer == rank) != isOwn; });
    }
    return exchange;
}

} // namespace

Transport::Transport(backend::Device& device, Network& network, Transfer transfer, const RankProgram& program)
    : device_(device), network_(network), transfer_(transfer),
      copies_(network.size() > 1 ? device.createQueue() : nullptr) {
    for (const Script* script : {&program.setKernel, &program.apply}) {
        for (const auto& action : *script) {
            if (const auto* exchange = std::get_if<Exchange>(&action);
                exchange != nullptr && transfer == Transfer::Staged) {
                const Exchange remote = messagesOf(*exchange, network.rank(), false);
                sendBytes_ = std::max(sendBytes_, Staging(remote.sends).bytes);
                receiveBytes_ = std::max(receiveBytes_, Staging(remote.receives).bytes);
            }
        }
    }
    if (stagingBytes() > 0) {
        staging_ = device.allocatePinned(stagingBytes());
    }
}

void Transport::deliver(const Exchange& exchange, const Rooms& rooms, ErrorConsensus& consensus) {
    consensus.attempt([&] {
        const Exchange own = messagesOf(exchange, network_.rank(), true);
        for (std::size_t m = 0; m < own.sends.size(); ++m) {
            copies_->copy(placeOf(own.sends[m], rooms), placeOf(own.receives[m], rooms), own.sends[m].bytes);
        }
    });

    const Exchange remote = messagesOf(exchange, network_.rank(), false);
    if (transfer_ == Transfer::Direct) {
        std::shared_ptr<void> current;
        consensus.attempt([&] { current = device_.makeCurrent(); });
        network_.exchange(onDevice(remote.sends, rooms), onDevice(remote.receives, rooms));
    } else {
        deliverStaged(remote, rooms, consensus);
    }
    consensus.attempt([&] { copies_->wait(); });
}

void Transport::deliverStaged(const Exchange& exchange, const Rooms& rooms, ErrorConsensus& consensus) {
    const Staging sends(exchange.sends);
    const Staging receives(exchange.receives);
    std::byte* const outgoing = staging_.get();
    std::byte* const incoming = outgoing + sendBytes_;
    consensus.attempt([&] {
        sends.forEachCopy(outgoing, rooms, [&](backend::Binding from, std::span<std::byte> to) {
            copies_->download(from, to);
        });
    });
    network_.exchange(onHost(exchange.sends, sends, outgoing), onHost(exchange.receives, receives, incoming));
    consensus.attempt([&] {
        receives.forEachCopy(incoming, rooms, [&](backend::Binding to, std::span<std::byte> from) {
            copies_->upload(from, to);
        });
    });
}

} // namespace gpuconv::distributed
