#include "fusion/lowering.hpp"

#include "fusion/array_access.hpp"
#include "fusion/describe.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuconv::fusion {
namespace {

using Values = std::vector<fft::Complex>;

class Lowering {
public:
    Lowering(const Pass& pass, std::string name, fft::TwiddleTable& twiddles)
        : pass_(pass), twiddles_(twiddles), builder_(std::move(name), pass.threads, pass.groups()),
          group_(builder_.groupIndex()), thread_(builder_.threadIndex()) {
        declareBuffers();
        declareItems();
    }

    Launch run() && {
        for (const Stage& stage : pass_.stages) {
            builder_.comment(describe(pass_, stage));
            forEachSite(stage, group_, [&](const Site& site) { lowerButterfly(stage, site); });
            if (stage.has(Step::Multiply)) {
                // Or the compiler keeps the forward half's twiddles and addresses for the inverse, and
                // spills.
                thread_ = builder_.opaque(thread_);
                group_ = builder_.opaque(group_);
            }
            if (stage.has(Step::Multiply) && pass_.prefetchDistance > 0) {
                prefetch();
            }
            if (&stage != &pass_.stages.back()) {
                stage.staysInSubgroup ? builder_.subgroupBarrier(pass_.subgroupSize) : builder_.barrier();
            }
        }
        return {std::make_shared<ir::Kernel>(std::move(builder_).finish(pass_.residentGroups)), groups_,
                std::move(arguments_)};
    }

private:
    int addArgument(Slot slot, ir::Buffer buffer) {
        arguments_.push_back(slot);
        return builder_.addBuffer(std::move(buffer));
    }

    int addArgument(const ArrayView& view, bool aliased) {
        return addArgument(view.slot, {.name = std::string(nameOf(view.slot)),
                                       .scalar = scalarOf(view.type),
                                       .width = isComplex(view.type) ? 2 : 1,
                                       .aliased = aliased,
                                       .spanBytes = view.spanBytes()});
    }

    void declareBuffers() {
        const bool keeps = pass_.stages.back().has(Step::Keep);
        const bool inPlace = pass_.source.slot == pass_.sink.slot;
        const bool aliased = inPlace ? keeps : pass_.source.aliased && pass_.sink.aliased;

        source_ = addArgument(pass_.source, aliased);
        if (!keeps) {
            sink_ = inPlace ? source_ : addArgument(pass_.sink, aliased);
        }
        if (!pass_.spectrum.strides.empty()) {
            spectrum_ = addArgument(Slot::Spectrum, {.name = "bins",
                                                     .scalar = scalarOf(pass_.type),
                                                     .width = 2 * pass_.spectrum.binsPerElement,
                                                     .aliased = keeps && aliased,
                                                     .spanBytes = pass_.spectrum.bytes});
        }
        if (std::ranges::any_of(pass_.stages, [&](const Stage& stage) { return hasTwiddles(stage); })) {
            table_ = addArgument(
                Slot::Twiddles,
                {.name = std::string(nameOf(Slot::Twiddles)), .scalar = scalarOf(pass_.type), .width = 2});
        }
        if (pass_.sharedCells() > 0) {
            tile_ = builder_.addBuffer({.name = "tile",
                                        .scalar = scalarOf(pass_.type),
                                        .width = 2,
                                        .sharedLength = pass_.sharedCells()});
        }
    }

    /// A call with fewer items launches fewer work-groups, if the last ones are those that hold the last
    /// items. Threads test their item only where that is not enough.
    void declareItems() {
        groups_ = {.perTile = pass_.groups()};
        const std::optional<int> d = pass_.itemDigit();
        if (!d) {
            return;
        }
        const Digit& digit = pass_.digits[*d];
        const std::int64_t items = digit.extent / digit.perItem;
        itemsEnd_ = builder_.addArgument("items", {1, static_cast<double>(items)}) * digit.perItem;

        const bool isSlowest = !pass_.groupOrder.empty() && pass_.groupOrder.back() == *d;
        if (isSlowest) {
            groups_ = {pass_.groups() / digit.tiles(), digit.perItem, digit.width};
        }
        testsItems_ = !isSlowest || digit.perItem % digit.width != 0;
    }

    ir::Value isTaken(const Site& site) {
        const std::optional<int> d = pass_.itemDigit();
        return d ? site.position(pass_.digits[*d].axis, 0).value < itemsEnd_ : builder_.boolean(true);
    }

    bool hasTwiddles(const Stage& stage) const { return pass_.digits[stage.digit].weight > 1; }

    void forEachSite(const Stage& stage, ir::Value group, const std::function<void(const Site&)>& body) {
        const auto inRound = [&](ir::Value round) {
            const ir::Value butterfly = pass_.butterflyOf(stage, thread_, round);
            const Site site(pass_, stage, group, butterfly);
            const bool isRagged = pass_.butterflies(stage) % pass_.threads != 0;
            const ir::Value inTile = isRagged ? butterfly < pass_.butterflies(stage) : builder_.boolean(true);
            const ir::Value isWanted = testsItems_ ? isTaken(site) : builder_.boolean(true);
            builder_.when(both(both(inTile, isWanted), site.isOnGrid()), [&] { body(site); });
        };

        const std::int64_t rounds = pass_.rounds(stage);
        if (!stage.unrolled) {
            builder_.repeat(rounds, inRound);
            return;
        }
        for (std::int64_t round = 0; round < rounds; ++round) {
            inRound(builder_.integer(round));
        }
    }

    void prefetch() {
        builder_.comment(fmt::format("Prefetch for the work-group {} further on", pass_.prefetchDistance));
        const ir::Value later = group_ + pass_.prefetchDistance;
        builder_.when(later < pass_.groups(), [&] {
            forEachSite(pass_.stages.front(), later, [&](const Site& site) {
                builder_.when(isTaken(site),
                              [&] { ArrayAccess(pass_, pass_.source, source_).prefetch(site, thread_); });
            });
        });
    }

    void lowerButterfly(const Stage& stage, const Site& site) {
        const auto cell = [&](int k) {
            return site.sumInTile([&](int d) { return pass_.cellStrides[d]; }, k);
        };

        Values values(stage.steps.front() == Step::Forward ? stage.butterfly.radix : stage.butterfly.bins());
        for (int k = 0; k < std::ssize(values); ++k) {
            if (&stage == &pass_.stages.front()) {
                values[k] = ArrayAccess(pass_, pass_.source, source_).load(site, k);
            } else {
                const std::vector<ir::Value> parts = builder_.load(tile_, cell(k));
                values[k] = {parts[0], parts[1]};
            }
        }

        for (const Step step : stage.steps) {
            switch (step) {
                case Step::Forward:
                    values = twiddled(stage, site, stage.butterfly.forward(values), step);
                    break;
                case Step::Multiply: multiply(site, values); break;
                case Step::Inverse:
                    values = stage.butterfly.inverse(twiddled(stage, site, values, step));
                    break;
                case Step::Keep: keep(site, values); return;
            }
        }

        for (int k = 0; k < std::ssize(values); ++k) {
            if (&stage == &pass_.stages.back()) {
                ArrayAccess(pass_, pass_.sink, sink_).store(site, k, values[k]);
            } else {
                builder_.store(tile_, cell(k), std::array{values[k].re, values[k].im},
                               builder_.boolean(true));
            }
        }
    }

    Values twiddled(const Stage& stage, const Site& site, Values bins, Step direction) {
        if (hasTwiddles(stage)) {
            const Values twiddles = twiddles_.twiddles(
                table_, stage.butterfly, pass_.digits[stage.digit].weight, site.twiddleOffset());
            for (std::size_t k = 0; k < bins.size(); ++k) {
                bins[k] = bins[k] * (direction == Step::Inverse ? conj(twiddles[k]) : twiddles[k]);
            }
        }
        return bins;
    }

    /// The element of the spectrum that holds bin k.
    ir::Value spectrumIndex(const Site& site, int k) const {
        return site.sum([&](int d) { return pass_.spectrum.strides[d]; }, k / pass_.spectrum.binsPerElement);
    }

    void multiply(const Site& site, Values& bins) {
        for (int k = 0; k < std::ssize(bins);) {
            const std::vector<ir::Value> parts = builder_.load(spectrum_, spectrumIndex(site, k));
            for (std::size_t part = 0; part < parts.size(); part += 2, ++k) {
                bins[k] = bins[k] * fft::Complex{parts[part], parts[part + 1]};
            }
        }
    }

    void keep(const Site& site, const Values& bins) {
        const ir::Value scale = builder_.real(pass_.spectrum.scale, scalarOf(pass_.type));
        for (int first = 0; first < std::ssize(bins); first += pass_.spectrum.binsPerElement) {
            std::vector<ir::Value> parts;
            for (int k = first; k < first + pass_.spectrum.binsPerElement; ++k) {
                parts.insert(parts.end(), {bins[k].re * scale, bins[k].im * scale});
            }
            builder_.store(spectrum_, spectrumIndex(site, first), parts, builder_.boolean(true));
        }
    }

    const Pass& pass_;
    fft::TwiddleTable& twiddles_;
    ir::Builder builder_;
    ir::Value group_;
    ir::Value thread_;
    std::vector<Slot> arguments_;

    GroupCount groups_;
    ir::Value itemsEnd_; ///< The first position along the items' digit that the call leaves out.
    bool testsItems_ = false;

    // Buffers of the kernel.
    int source_ = 0;
    int sink_ = 0;
    int spectrum_ = 0;
    int table_ = 0;
    int tile_ = 0;
};

} // namespace

Launch lower(const Pass& pass, std::string name, fft::TwiddleTable& twiddles) {
    return Lowering(pass, std::move(name), twiddles).run();
}

} // namespace gpuconv::fusion
