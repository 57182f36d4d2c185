#include "runtime/host_region.hpp"

#include <algorithm>
#include <cstring>

namespace gpuconv::runtime {

namespace {

using Axis = HostRegion::Axis;

bool isWhole(const Axis& axis) {
    return axis.stretches.size() == 1 && axis.stretches.front().terms.size() == axis.count &&
           axis.stretches.front().step == 1;
}

template <std::size_t Bytes>
void copyEach(std::byte* to, std::int64_t toStep, const std::byte* from, std::int64_t fromStep,
              std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
        std::memcpy(to + i * toStep, from + i * fromStep, Bytes);
    }
}

/// Copies `count` elements, which lie the given bytes apart on each side.
void copyRun(std::byte* to, std::int64_t toStep, const std::byte* from, std::int64_t fromStep,
             std::int64_t count, std::int64_t elementBytes) {
    if (toStep == elementBytes && fromStep == elementBytes) {
        std::memcpy(to, from, count * elementBytes);
        return;
    }
    switch (elementBytes) {
        case 1: return copyEach<1>(to, toStep, from, fromStep, count);
        case 2: return copyEach<2>(to, toStep, from, fromStep, count);
        case 4: return copyEach<4>(to, toStep, from, fromStep, count);
        case 8: return copyEach<8>(to, toStep, from, fromStep, count);
        default: return copyEach<16>(to, toStep, from, fromStep, count);
    }
}

/// Visits the runs of evenly spaced host elements that give a range of the dense array.
class Runs {
public:
    Runs(const HostRegion& region, std::int64_t firstByte, std::size_t bytes)
        : elementBytes_(region.elementBytes), origin_(region.origin),
          range_{firstByte / elementBytes_,
                 (firstByte + static_cast<std::int64_t>(bytes)) / elementBytes_ - 1} {
        // Axes that run on from each other are one, so that the runs are long.
        for (const Axis& axis : region.axes) {
            if (!isWhole(axis)) {
                axes_.push_back(axis);
                continue;
            }
            origin_ += axis.stretches.front().element * axis.stride * elementBytes_;
            if (axis.count == 1) {
                continue;
            }
            const bool runsOn =
                !axes_.empty() && isWhole(axes_.back()) && axes_.back().stride == axis.count * axis.stride;
            const std::int64_t count = runsOn ? axes_.back().count * axis.count : axis.count;
            (runsOn ? axes_.back() : axes_.emplace_back()) = Axis::of(count, axis.stride, 0, count);
        }
        if (axes_.empty()) {
            axes_.push_back(Axis::of(1, 0, 0, 1));
        }
    }

    bool coversAll() const { return std::ranges::all_of(axes_, isWhole); }

    /// Calls `visit(bytes into the range, host element, bytes between host elements, count)`.
    template <class Visit>
    void forEach(const Visit& visit) const {
        std::int64_t elements = 1;
        for (const Axis& axis : axes_) {
            elements *= axis.count;
        }
        walk(0, 0, elements, origin_, visit);
    }

private:
    template <class Visit>
    void walk(std::size_t a, std::int64_t start, std::int64_t elements, std::byte* host,
              const Visit& visit) const {
        const Axis& axis = axes_[a];
        const std::int64_t inner = elements / axis.count;
        const Interval wanted{std::max<std::int64_t>(range_.low - start, 0) / inner,
                              (range_.high - start) / inner};
        for (const fusion::Stretch& stretch : axis.stretches) {
            const Interval terms = intersection(stretch.terms, wanted);
            const auto at = [&](std::int64_t term) {
                return host + (stretch.element + (term - stretch.terms.low) * stretch.step) * axis.stride *
                                  elementBytes_;
            };
            if (a + 1 < axes_.size()) {
                for (std::int64_t term = terms.low; term <= terms.high; ++term) {
                    walk(a + 1, start + term * inner, inner, at(term), visit);
                }
            } else if (!terms.isEmpty()) {
                visit((start + terms.low - range_.low) * elementBytes_, at(terms.low),
                      stretch.step * axis.stride * elementBytes_, terms.size());
            }
        }
    }

    std::int64_t elementBytes_;
    std::byte* origin_;
    Interval range_;
    std::vector<Axis> axes_;
};

} // namespace

HostRegion HostRegion::ofBytes(const std::byte* start, std::int64_t bytes) {
    return {const_cast<std::byte*>(start), 1, {Axis::of(bytes, 1, 0, bytes)}};
}

std::int64_t HostRegion::bytes() const {
    std::int64_t all = elementBytes;
    for (const Axis& axis : axes) {
        all *= axis.count;
    }
    return all;
}

void HostRegion::gather(std::int64_t firstByte, std::span<std::byte> dense) const {
    const Runs runs(*this, firstByte, dense.size());
    if (!runs.coversAll()) {
        std::ranges::fill(dense, std::byte{0});
    }
    runs.forEach([&](std::int64_t here, const std::byte* host, std::int64_t step, std::int64_t count) {
        copyRun(&dense[here], elementBytes, host, step, count, elementBytes);
    });
}

void HostRegion::scatter(std::int64_t firstByte, std::span<const std::byte> dense) const {
    Runs(*this, firstByte, dense.size())
        .forEach([&](std::int64_t here, std::byte* host, std::int64_t step, std::int64_t count) {
            copyRun(host, step, &dense[here], elementBytes, count, elementBytes);
        });
}

} // namespace gpuconv::runtime
