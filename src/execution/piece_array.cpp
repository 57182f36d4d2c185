#include "execution/piece_array.hpp"

#include <algorithm>
#include <cstring>

namespace gpuconv {

using fusion::Problem;

PieceArray::PieceArray(const Problem& whole, const Problem& piece, fusion::Array array, const Device& device)
    : whole_(whole), piece_(piece), array_(array), elementBytes_(sizeOf((whole.*array.operand).type)),
      onDevice_(device, (whole.*array.operand).type, elementsOf(piece, array)),
      binding_(bindingOf(onDevice_)), onHost_(onDevice_.size() * elementBytes_) {}

bool PieceArray::moveTo(const Corner& corner) {
    std::vector<std::vector<fusion::Stretch>> stretches(corner.size());
    for (std::size_t a = 0; a < corner.size(); ++a) {
        stretches[a] = stretchesOf(whole_.axes[a], piece_.axes[a], array_, corner[a]);
    }
    std::swap(stretches, stretches_);
    return stretches != stretches_;
}

bool PieceArray::upload(backend::Queue& queue, std::span<const std::byte* const> parts,
                        const Corner& corner) {
    if (!moveTo(corner)) {
        return false;
    }
    const fusion::Operand& operand = whole_.*array_.operand;
    const std::complex<float> narrow(operand.constant);
    const void* const constant =
        isDouble(operand.type) ? static_cast<const void*>(&operand.constant) : &narrow;

    std::ranges::fill(onHost_, std::byte{0});
    forEachBurst(0, {.there = originOf(whole_, array_)}, [&](const Burst& burst) {
        std::byte* const here = &onHost_[burst.here * elementBytes_];
        if (burst.isConstant) {
            for (std::int64_t i = 0; i < burst.count; ++i) {
                std::memcpy(here + i * elementBytes_, constant, elementBytes_);
            }
        } else if (parts[burst.part] != nullptr) {
            std::memcpy(here, parts[burst.part] + burst.there * elementBytes_, burst.count * elementBytes_);
        }
    });
    queue.upload(onHost_, binding_);
    return true;
}

void PieceArray::download(backend::Queue& queue, std::span<std::byte* const> parts, const Corner& corner) {
    moveTo(corner);
    queue.download(binding_, onHost_);
    forEachBurst(0, {.there = originOf(whole_, array_)}, [&](const Burst& burst) {
        std::memcpy(parts[burst.part] + burst.there * elementBytes_, &onHost_[burst.here * elementBytes_],
                    burst.count * elementBytes_);
    });
}

void PieceArray::forEachBurst(std::size_t axis, Burst start,
                              const std::function<void(const Burst&)>& visit) const {
    if (axis == stretches_.size()) {
        visit(start);
        return;
    }
    const fusion::Line& here = piece_.axes[axis].*array_.line;
    const fusion::Line& there = whole_.axes[axis].*array_.line;
    const bool countsParts =
        (whole_.*array_.operand).isSeparate && whole_.axes[axis].channel != fusion::Channel::None;
    const bool isInnermost = axis + 1 == stretches_.size();

    for (const fusion::Stretch& stretch : stretches_[axis]) {
        const bool isContiguous = isInnermost && there.stride == 1 && stretch.step == 1;
        const std::int64_t count = stretch.terms.size();
        for (std::int64_t i = 0; i < (isContiguous ? 1 : count); ++i) {
            const std::int64_t element = stretch.element + i * stretch.step;
            forEachBurst(axis + 1,
                         {start.here + (stretch.terms.low + i) * here.stride,
                          start.there + element * there.stride, isContiguous ? count : 1,
                          countsParts ? start.part * there.count + element : start.part,
                          start.isConstant || stretch.isConstant},
                         visit);
        }
    }
}

} // namespace gpuconv
