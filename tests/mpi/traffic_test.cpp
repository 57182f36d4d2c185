#include "distributed/plan.hpp"
#include "mpi/network.hpp"
#include "mpi/slabs.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <numeric>
#include <ranges>

namespace gpuconv::test {
namespace {

double sentBy(const ConvolutionSpec& spec, int allToAlls) {
    const mpi::DistributedConvolution plan(MPI_COMM_WORLD, testDevice(), spec);
    CHECK(plan.info().allToAlls == (worldSize() > 1 ? allToAlls : 0));
    return sumOverRanks(static_cast<double>(plan.info().sentBytes));
}

/// It counts what goes out, and sends it in tiny parts.
class WatchedNetwork final : public distributed::Network {
public:
    explicit WatchedNetwork(std::int64_t& sent) : sent_(sent) {}

    int rank() const override { return inner_.rank(); }
    int size() const override { return inner_.size(); }
    bool reaches(std::string_view /*backendName*/) const override { return false; }
    std::vector<std::int64_t> gather(std::int64_t own) override { return inner_.gather(own); }
    std::int64_t least(std::int64_t own) override { return inner_.least(own); }
    std::string broadcast(std::string text, int root) override { return inner_.broadcast(text, root); }

    void exchange(std::span<const Parcel> sends, std::span<const Parcel> receives) override {
        for (const Parcel& parcel : sends) {
            sent_ += std::ssize(parcel.bytes);
        }
        inner_.exchange(sends, receives);
    }

private:
    mpi::MpiNetwork inner_{MPI_COMM_WORLD, 20};
    std::int64_t& sent_;
};

} // namespace

TEST_CASE("Only the dealt axis travels padded, and a short kernel sends only halos", "[traffic]") {
    const double ranks = worldSize();
    const auto isAllToAll = [&](double sent, double bytes) {
        return std::abs(sent - bytes * (ranks - 1) / ranks) < bytes / 100;
    };

    // The 32 bins of a length of 63, for 24 by 24 lines, there and back.
    const auto open = ConvolutionSpec(Type::Float32, {24, 24, 32}, {47, 47, 63}).mode(Mode::Same);
    CHECK(isAllToAll(sentBy(open, 2), 2 * 24 * 24 * 32 * 8));

    const auto periodic = ConvolutionSpec(Type::ComplexFloat32, {24, 37}, {24, 37}).mode(Mode::Circular);
    CHECK(isAllToAll(sentBy(periodic, 2), 2 * 24 * 37 * 8));

    const auto line = ConvolutionSpec(Type::ComplexFloat32, {96 * 96}, {96 * 96}).mode(Mode::Circular);
    CHECK(isAllToAll(sentBy(line, 4), 4 * 96 * 96 * 8));

    const auto blur = ConvolutionSpec(Type::Float32, {48, 50}, {7, 21}).mode(Mode::Same);
    CHECK(sentBy(blur, 0) == (ranks - 1) * 6 * 50 * 4);
}

TEST_CASE("A rank's memory falls with the number of ranks", "[traffic]") {
    const auto spec = ConvolutionSpec(Type::Float32, {48, 48, 256}, {95, 95, 511}).mode(Mode::Same);
    const auto bytesOn = [&](MPI_Comm comm) {
        const mpi::DistributedConvolution plan(comm, testDevice(), spec, DistributionOptions().pieces(16));
        return plan.info().deviceBytes + 2 * plan.info().input.count * 48 * 256 * 4;
    };
    CHECK(bytesOn(MPI_COMM_WORLD) * worldSize() < bytesOn(MPI_COMM_SELF) * 5 / 4);
}

TEST_CASE("The bytes that a plan reports are those that it sends, in parts of any size", "[traffic]") {
    std::int64_t sent = 0;
    const auto spec = ConvolutionSpec(Type::Float32, {12, 10}, {12, 10}).mode(Mode::Circular);
    distributed::Plan plan(std::make_unique<WatchedNetwork>(sent), testDevice(), spec,
                           DistributionOptions().pieces(2));

    const std::vector<float> input = randomFloats(plan.info().input.count * 10, ownRank());
    std::vector<float> impulse(input.size());
    std::vector<float> output(input.size());
    impulse.front() = ownRank() == 0 ? 1 : 0;
    plan.setKernel(std::array{ConstView(impulse)}, std::nullopt);
    sent = 0;
    plan.apply(std::array{ConstView(input)}, std::array<ConstView, 1>{View(output)}, {});
    CHECK(sent == plan.info().sentBytes);
    CHECK(relativeDistance(output, input) < 1e-6);
}

TEST_CASE("A parcel may exceed 2^31 bytes", "[.][huge]") {
    std::vector<std::uint32_t> words(ownRank() < 2 ? (std::size_t{1} << 29) + 5 : 0);
    std::iota(words.begin(), words.end(), ownRank() == 0 ? 0 : 9);
    const std::array parcel{
        distributed::Network::Parcel{1 - ownRank(), std::as_writable_bytes(std::span(words))}};

    REQUIRE(worldSize() >= 2);
    mpi::MpiNetwork(MPI_COMM_WORLD)
        .exchange(std::span(parcel).first(ownRank() == 0 ? 1 : 0),
                  std::span(parcel).first(ownRank() == 1 ? 1 : 0));
    CHECK(std::ranges::equal(words, std::views::iota(std::size_t{0}, words.size())));
}

} // namespace gpuconv::test
