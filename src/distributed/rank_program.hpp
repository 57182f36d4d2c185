#pragma once

#include "fusion/problem/job.hpp"

#include <array>
#include <complex>
#include <optional>
#include <variant>
#include <vector>

/// A distributed plan as data: ordinary jobs of the engine, and the messages between them.
namespace gpuconv::distributed {

/// A *room* is one of a rank's device buffers. `Rows` holds data that is divided as the slabs are. `Columns`
/// holds the columns of a `FourStep`, or a halo, or a gathered filter. The last four hold the even and the
/// odd pieces before and after the multiply, so two can be on their way in, and two on their way out.
///
/// Each room is an allocation of its own, since OpenCL allows no copy to a buffer while a kernel uses it.
enum class Room { Rows, Columns, Twiddles, EvenIn, OddIn, EvenOut, OddOut };

inline constexpr std::size_t roomCount = 7;

/// Formulas can read and write this many rooms, from the first on. Each job gets them as further arrays,
/// after those of the operations.
inline constexpr std::size_t roomsAsArrays = 3;

/// Bytes of a room that go to the rank `peer`, or come from it. The peer may be this rank itself.
struct Message {
    int peer = 0;
    Room room = Room::Rows;
    std::int64_t byteOffset = 0;
    std::int64_t bytes = 0;
};

/// Where the taps of one entry of the filter are in the caller's views.
struct TapsPlace {
    int firstView = 0;
    std::int64_t byteOffset = 0;
};

/// A step that enqueues a job. It takes the call's input and output, unless a member names other memory.
struct Compute {
    std::size_t job = 0; ///< A position in `RankProgram::jobs`.
    std::optional<Room> input;
    std::optional<Room> output;
    std::optional<TapsPlace> taps;       ///< The entry of the caller's filter that is the job's input.
    std::optional<std::size_t> spectrum; ///< Which of `RankProgram::spectra` it multiplies by.
    std::vector<std::int64_t> numbers;   ///< They replace the first of the call's numbers.
};

/// A step that enqueues the passes that compute one of `RankProgram::spectra`. It reads the filter from the
/// room `taps`, or without one from the caller's views.
struct Prepare {
    std::size_t spectrum = 0;
    std::optional<Room> taps;
};

/// A step that sends and receives messages. It blocks the host, while the kernels already enqueued go on.
struct Exchange {
    std::vector<Message> sends;
    std::vector<Message> receives;
};

/// A step that blocks the host until all enqueued work is done.
struct Wait {};

/// The steps of one call, in order.
using Script = std::vector<std::variant<Compute, Prepare, Exchange, Wait>>;

/// What one rank does: its jobs, the buffers that they need, and a script for each of the two calls.
struct RankProgram {
    /// Adds a job, and gives its number.
    std::size_t add(fusion::Job job) {
        jobs.push_back(std::move(job));
        return jobs.size() - 1;
    }

    /// Adds a buffer for a filter's spectrum that this job multiplies by, and gives its number.
    std::size_t addSpectrum(std::size_t job) {
        spectra.push_back(job);
        return spectra.size() - 1;
    }

    /// Makes a room at least this large.
    void reserve(Room room, std::int64_t bytes) {
        std::int64_t& reserved = roomBytes[static_cast<std::size_t>(room)];
        reserved = std::max(reserved, bytes);
    }

    std::vector<fusion::Job> jobs;
    std::vector<std::size_t> spectra; ///< For each spectrum, the job that multiplies by it.
    std::array<std::int64_t, roomCount> roomBytes{};
    std::vector<std::complex<double>> twiddles; ///< The contents of `Room::Twiddles`.

    Script setKernel;
    Script apply;

    // These only describe the program, for `DistributionInfo`.
    std::string scheme;
    int allToAlls = 0;
    int pieces = 1;
};

} // namespace gpuconv::distributed
