#pragma once

#include "fusion/problem/job.hpp"

#include <array>
#include <complex>
#include <optional>
#include <variant>
#include <vector>

/// A distributed plan as data: ordinary jobs of the engine, and the messages between them.
namespace gpuconv::distributed {

/// A rank's buffers. Each is an allocation of its own, since OpenCL allows no copy to a buffer while a kernel
/// uses it. Two pieces can be on their way in, and two on their way out.
enum class Room { Rows, Columns, Twiddles, EvenIn, OddIn, EvenOut, OddOut };
inline constexpr std::size_t roomCount = 7;

/// The first so many are also arrays of each job, after those of the operations.
inline constexpr std::size_t roomsAsArrays = 3;

struct Message {
    int peer = 0;
    Room room = Room::Rows;
    std::int64_t byteOffset = 0;
    std::int64_t bytes = 0;
};

/// Where the taps of one entry are in the caller's views.
struct TapsPlace {
    int firstView = 0;
    std::int64_t byteOffset = 0;
};

/// Enqueues a job. Its arrays are the call's, unless something else is named.
struct Compute {
    std::size_t job = 0;
    std::optional<Room> input;
    std::optional<Room> output;
    std::optional<TapsPlace> taps; ///< As its input.
    std::optional<std::size_t> spectrum;
    std::vector<std::int64_t> numbers; ///< In place of the call's first ones.
};

/// Enqueues the passes that make a spectrum of a job's kernel, from a room or else from the call's taps.
struct Prepare {
    std::size_t spectrum = 0;
    std::optional<Room> taps;
};

/// It blocks, while what has been enqueued goes on.
struct Exchange {
    std::vector<Message> sends;
    std::vector<Message> receives;
};

/// For what has been enqueued.
struct Wait {};

using Script = std::vector<std::variant<Compute, Prepare, Exchange, Wait>>;

/// What one rank does.
struct RankProgram {
    std::size_t add(fusion::Job job) {
        jobs.push_back(std::move(job));
        return jobs.size() - 1;
    }

    std::size_t addSpectrum(std::size_t job) {
        spectra.push_back(job);
        return spectra.size() - 1;
    }

    void reserve(Room room, std::int64_t bytes) {
        std::int64_t& reserved = roomBytes[static_cast<std::size_t>(room)];
        reserved = std::max(reserved, bytes);
    }

    std::vector<fusion::Job> jobs;
    std::vector<std::size_t> spectra; ///< The job that multiplies by each.
    std::array<std::int64_t, roomCount> roomBytes{};
    std::vector<std::complex<double>> twiddles;

    Script setKernel;
    Script apply;

    std::string scheme;
    int allToAlls = 0;
    int pieces = 1;
};

} // namespace gpuconv::distributed
