#include "fusion/frame.hpp"

#include "fusion/describe.hpp"
#include "ir/arithmetic.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpuconv::fusion {
namespace {

bool needsTable(const Pass& pass) {
    const auto hasChirp = [](const AxisMap& map) { return map.line.chirp.length > 0; };
    const auto hasTwiddles = [&](const Stage& stage) { return pass.digits[stage.digit].weight > 1; };
    return std::ranges::any_of(pass.stages, hasTwiddles) || std::ranges::any_of(pass.source.axes, hasChirp) ||
           std::ranges::any_of(pass.sink.axes, hasChirp);
}

} // namespace

Frame::Frame(const Pass& passToLower, std::string name, fft::TwiddleTable& twiddleTable)
    : pass(passToLower), twiddles(twiddleTable), builder(std::move(name), pass.threads, pass.groups()),
      entry(builder.integer(0)), groups_{.perTile = pass.groups()} {
    declareBuffers();
    declareItems();
    if (pass.takesOneEntry) {
        entry = builder.addArgument("entry", {0, std::max(pass.entries->mix.entries() - 1.0, 1.0)});
    }
}

Launch Frame::finish() && {
    return {std::make_shared<ir::Kernel>(std::move(builder).finish(pass.residentGroups)), groups_,
            std::move(arguments_)};
}

int Frame::addArgument(Argument argument, ir::Buffer buffer) {
    arguments_.push_back(argument);
    return builder.addBuffer(std::move(buffer));
}

std::vector<int> Frame::addArray(const ArrayView& view, bool aliased) {
    const Entries& entries = *pass.entries;
    const std::int64_t parts = view.operand.isSeparate ? view.axes[entries.rowAxis].line.count *
                                                             view.axes[entries.columnAxis].line.count
                                                       : 1;
    const std::int64_t sharedSpan = view.isSameMemory(pass.sink) ? pass.sink.spanBytes() : 0;
    std::vector<int> buffers(parts, -1);
    for (int part = 0; part < parts && !view.operand.isOnes; ++part) {
        if (view.operand.isSeparate && view.operand.isMatrix &&
            std::ranges::binary_search(entries.mix.absent, part)) {
            continue;
        }
        const bool isSecond = &view == &pass.sink && view.slot == pass.source.slot;
        const std::string suffix = parts > 1 ? std::to_string(part) : isSecond ? "Out" : "";
        buffers[part] = addArgument({view.slot, part, view.byteOffset},
                                    {.name = fmt::format("{}{}", nameOf(view.slot), suffix),
                                     .scalar = scalarOf(view.type()),
                                     .width = isComplex(view.type()) ? 2 : 1,
                                     .aliased = aliased,
                                     .spanBytes = std::max(view.spanBytes(), sharedSpan)});
    }
    return buffers;
}

void Frame::declareBuffers() {
    const bool keeps = pass.stages.back().has(Step::Keep);
    const bool recalls = pass.stages.front().has(Step::Recall);
    const bool permutesInPlace = keeps && pass.source.slot == Slot::Spectrum;
    const bool aliased = pass.source.aliased && pass.sink.aliased && !pass.source.isSameMemory(pass.sink);

    if (!recalls) {
        source = addArray(pass.source, aliased || permutesInPlace);
    }
    if (!keeps) {
        sink = !recalls && pass.source.isSameMemory(pass.sink) ? source : addArray(pass.sink, aliased);
    }
    if (const Storage* storage = pass.storage.get()) {
        spectrum = addArgument({Slot::Spectrum},
                               {.name = "bins",
                                .scalar = scalar(),
                                .width = (isComplex(storage->type) ? 2 : 1) * storage->binsPerElement,
                                .aliased = permutesInPlace,
                                .spanBytes = pass.takesOneEntry ? storage->entryBytes() : storage->bytes});
    }
    if (needsTable(pass)) {
        table = addArgument({Slot::Twiddles},
                            {.name = std::string(nameOf(Slot::Twiddles)), .scalar = scalar(), .width = 2});
    }
    if (pass.sharedCells() > 0) {
        tile = builder.addBuffer(
            {.name = "tile", .scalar = scalar(), .width = 2, .sharedLength = pass.sharedCells()});
    }
}

/// A call with fewer items launches fewer work-groups, if the last ones are those that hold the last items.
void Frame::declareItems() {
    const std::optional<int> d = pass.itemDigit();
    if (!d) {
        return;
    }
    const Digit& digit = pass.digits[*d];
    const std::int64_t items = digit.extent / digit.perItem;
    itemsEnd = builder.addArgument("items", {1, static_cast<double>(items)}) * digit.perItem;

    const bool isSlowest = !pass.groupOrder.empty() && pass.groupOrder.back() == *d;
    if (isSlowest) {
        groups_ = {pass.groups() / digit.tiles(), digit.perItem, digit.width * digit.turns};
    }
    testsItems = !isSlowest || digit.perItem % digit.width != 0;
}

} // namespace gpuconv::fusion
