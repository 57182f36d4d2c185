#include "fusion/codegen/kernel_builder.hpp"

#include "fusion/codegen/memory/element.hpp"
#include "ir/reals.hpp"
#include "support/fail.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace gpuconv::fusion {
namespace {

bool hasKeptTaps(const Pass& pass) {
    return std::ranges::any_of(pass.views(), &ArrayView::marksAbsent);
}

/// Lists each array of the passes once, with the longest span that any of them needs.
std::vector<Memory> arraysOf(std::span<const Pass> passes) {
    std::vector<Memory> arrays;
    for (const Pass& pass : passes) {
        for (const Memory& memory : pass.arrays()) {
            const auto known = std::ranges::find(arrays, memory.argument, &Memory::argument);
            if (known == arrays.end()) {
                arrays.push_back(memory);
            } else {
                known->spanBytes = std::max(known->spanBytes, memory.spanBytes);
            }
        }
    }
    return arrays;
}

} // namespace

KernelBuilder::KernelBuilder(std::span<const Pass> passes, std::string name, std::int64_t groups)
    : builder(std::move(name), passes.front().mapping.threads, groups), entry(builder.integer(0)),
      passes_(passes), scalar_(scalarOf(passes.front().type)), firstItem_(builder.integer(0)) {
    builder.packs = passes.front().mapping.packs;
    declareArrays();
    declareTile();
    declareItems();
    numberValues_[firstItemNumber] = firstItem_;
    for (const Pass& pass : passes) {
        declareLengths(pass);
        declareParameters(pass);
    }
    declareItemTable();
    if (const Pass& pass = passes.front(); pass.takesOneEntry) {
        entry = addNumber(entryNumber, "entry", {0, std::max(pass.entries->mix.entries() - 1.0, 1.0)});
    }
}

Launch KernelBuilder::finish(GroupCount groups) && {
    if (arguments_.size() > mostArguments) {
        fail(ErrorCode::LimitExceeded, "a launch of the plan would take {} buffers; the limit is {}",
             arguments_.size(), mostArguments);
    }
    const Pass& first = passes_.front();
    return {std::make_shared<ir::Kernel>(std::move(builder).finish(first.mapping.residentGroups)),
            std::move(groups),
            std::move(arguments_),
            std::move(numbers_),
            first.mapping.sliceItems,
            first.mapping.opensSlice,
            first.mapping.repeats};
}

int KernelBuilder::bufferAt(const Argument& argument) const {
    const auto found = std::ranges::find(arguments_, argument);
    return found == arguments_.end() ? -1 : buffers_[found - arguments_.begin()];
}

int KernelBuilder::addBuffer(Argument argument, ir::Buffer buffer) {
    if (bufferAt(argument) < 0) {
        arguments_.push_back(argument);
        buffers_.push_back(builder.addBuffer(std::move(buffer)));
    }
    return bufferAt(argument);
}

int KernelBuilder::table() {
    return addBuffer({BufferRole::Twiddles},
                     {.name = std::string(nameOf(BufferRole::Twiddles)), .scalar = scalar_, .width = 2});
}

int KernelBuilder::counters(std::int64_t count) {
    ir::Buffer buffer = countersBuffer(count);
    buffer.aliased = true;
    return addBuffer({BufferRole::Counters}, std::move(buffer));
}

ir::Value KernelBuilder::parameter(const Node& node) const {
    const ir::Value first = ownNumber(static_cast<int>(node.integer));
    if (!node.isReal()) {
        return first;
    }
    const bool isWide = node.kind == Node::Kind::Double;
    return fromBits(first, isWide ? numberValues_.at(node.integer + 1) : first,
                    isWide ? ir::Scalar::Float64 : ir::Scalar::Float32);
}

ir::Value KernelBuilder::scale() const {
    const ir::Value first = number(scaleNumber);
    return fromBits(first, scalar_ == ir::Scalar::Float64 ? number(scaleNumber + 1) : first, scalar_);
}

ir::Value KernelBuilder::ownNumber(int number) const {
    const auto own = ofItem_.find(number);
    return own != ofItem_.end() ? own->second : numberValues_.at(number);
}

ir::Value KernelBuilder::positionsOf(const Extent& extent, ir::Value count) {
    const ir::Value wanted =
        (count * extent.factor + (extent.extra + extent.divisor - 1)) / extent.divisor * extent.perCount;
    return extent.countsItems() ? wanted
                                : select(wanted < extent.bound + 1, wanted, builder.integer(extent.bound));
}

ir::Value KernelBuilder::endOf(const Extent& extent) {
    return extent.number ? positionsOf(extent, ownNumber(*extent.number)) : builder.integer(extent.bound);
}

ir::Value KernelBuilder::countInLaunch(const Extent& extent) {
    if (!extent.number) {
        return builder.integer(extent.bound);
    }
    const ir::Value count = number(*extent.number);
    return positionsOf(extent, extent.countsItems() ? count - firstItem_ : count);
}

ir::Value KernelBuilder::startOfItem(ir::Value item, ir::Value exists) {
    const double highest = builder.range(number(itemStartNumber)).high;
    const auto word = [&](int column, double most) {
        return most < 1
                   ? builder.integer(0)
                   : builder.within(builder.load(itemTable_, item * ItemRow::words + column, exists).front(),
                                    {0, most});
    };
    constexpr auto base = static_cast<double>(ItemRow::startBase);
    const ir::Value low = word(1, std::min(highest, base - 1));
    return low + word(2, std::floor(highest / base)) * ItemRow::startBase;
}

void KernelBuilder::enterItem(ir::Value item, ir::Value exists) {
    const ir::Value length = builder.load(itemTable_, item * ItemRow::words, exists).front();
    ofItem_[itemLengthNumber] = builder.within(length, {0, builder.range(number(itemLengthNumber)).high});
    ofItem_[itemStartNumber] = startOfItem(item, exists);
}

void KernelBuilder::enterRepeat(ir::Value later) {
    if (numberValues_.contains(repeatNumber)) {
        ofItem_[repeatNumber] = builder.within(number(repeatNumber) + later, {0, mostRepeats});
    }
}

void KernelBuilder::declareLength(int number, std::int64_t highest) {
    if (!numberValues_.contains(number)) {
        numberValues_[number] =
            addNumber(number, fmt::format("length{}", number), {0, static_cast<double>(highest)});
    }
}

/// Declares the numbers that give the pass's variable extents, its chirps and its scale.
void KernelBuilder::declareLengths(const Pass& pass) {
    const auto declare = [&](const std::optional<Extent>& extent) {
        if (extent && extent->number && !extent->countsItems()) {
            declareLength(*extent->number, extent->highest);
        }
    };
    std::ranges::for_each(pass.axisExtents, declare);
    for (const ArrayView* view : pass.views()) {
        for (const AxisMap& map : view->axes) {
            declare(map.line.variableCount);
            declare(map.line.variablePeriod);
            if (const Chirp& chirp = map.line.chirp; chirp.number) {
                declareLength(*chirp.number, chirp.length);
            }
        }
    }
    const bool callScales = pass.callScales || (pass.direct && pass.direct->callScales);
    for (int word = 0;
         callScales && !numberValues_.contains(scaleNumber + word) && word < (isDouble(pass.type) ? 2 : 1);
         ++word) {
        numberValues_[scaleNumber + word] =
            addNumber(scaleNumber + word, fmt::format("scale{}", word), {-0x1p31, 0x1p31 - 1});
    }
}

/// Declares the table of a ragged batch, if the passes use the length or the start of an item.
void KernelBuilder::declareItemTable() {
    if (!numberValues_.contains(itemLengthNumber)) {
        return;
    }
    std::int64_t items = 1;
    for (const Extent& extent : passes_.front().axisExtents) {
        items = extent.countsItems()              ? extent.largestCount()
                : extent.number == allItemsNumber ? extent.highest
                                                  : items;
    }
    declareLength(itemStartNumber,
                  items * static_cast<std::int64_t>(builder.range(number(itemLengthNumber)).high));
    itemTable_ = addBuffer({BufferRole::Items}, {.name = std::string(nameOf(BufferRole::Items)),
                                                 .scalar = ir::Scalar::Int32,
                                                 .spanBytes = items * std::int64_t{sizeof(ItemRow)}});
}

ir::Value KernelBuilder::addNumber(int number, std::string name, ir::Range range) {
    numbers_.push_back(number);
    return builder.addArgument(std::move(name), range);
}

void KernelBuilder::declareParameters(const Pass& pass) {
    const auto declare = [&](const Node& node) {
        const auto highest =
            node.real > 0 ? std::optional(static_cast<std::int64_t>(node.real) - 1) : std::nullopt;
        const Interval values = node.isReal()
                                    ? valuesOf(Type::Int32)
                                    : valuesOfParameter(node.memory.type, highest, pass.mapping.hasInt64);
        for (auto number = static_cast<int>(node.integer);
             number <= node.integer + (node.kind == Node::Kind::Double ? 1 : 0); ++number) {
            if (!numberValues_.contains(number)) {
                numberValues_[number] =
                    addNumber(number, fmt::format("parameter{}", number),
                              {static_cast<double>(values.low), static_cast<double>(values.high)});
            }
        }
    };
    for (const Function* function : pass.functions()) {
        function->forEachNode([&](const Node& node) {
            if (node.op == Node::Op::Parameter) {
                declare(node);
            }
        });
    }
}

void KernelBuilder::declareArrays() {
    const std::vector<Memory> arrays = arraysOf(passes_);
    const auto countOf = [&](BufferRole role) {
        return std::ranges::count_if(arrays,
                                     [&](const Memory& memory) { return memory.argument.role == role; });
    };
    const auto isSpectrum = [&](const Argument& argument) {
        return std::ranges::any_of(passes_, [&](const Pass& pass) {
            return pass.spectrumLayout && argument == pass.bound(pass.spectrum);
        });
    };
    const bool isInPlace =
        passes_.front().mayBeInPlace && countOf(BufferRole::Input) > 0 && countOf(BufferRole::Output) > 0;

    // In a relay, other work-groups write what the later passes read, so those buffers cannot be `restrict`.
    const auto isRelayed = [&](BufferRole role) {
        return passes_.front().mapping.relay &&
               std::ranges::any_of(passes_.subspan(1), [&](const Pass& pass) {
                   return pass.bound(pass.source.argument()).role == role;
               });
    };

    for (const auto& [argument, type, spanBytes] : arrays) {
        const BufferRole role = argument.role;
        const std::string number = countOf(role) > 1 ? std::to_string(arguments_.size()) : "";
        const bool isKept = role == BufferRole::Spectrum && std::ranges::any_of(passes_, hasKeptTaps);
        ir::Buffer buffer =
            bufferOf(std::string(isKept ? "keptTaps" : nameOf(role)) + number, type, spanBytes);
        buffer.aliased = isSpectrum(argument) || isRelayed(role) ||
                         (isInPlace && (role == BufferRole::Input || role == BufferRole::Output));
        addBuffer(argument, std::move(buffer));
    }
    for (const Pass& pass : passes_) {
        if (pass.spectrumLayout && !spectra_.contains(pass.spectrumLayout.get())) {
            declareSpectrum(pass, std::ranges::any_of(arrays, isSpectrum, &Memory::argument));
        }
    }
}

/// A spectrum always gets a buffer of its own. An array of the pass may have the same argument, but its
/// elements have another type.
void KernelBuilder::declareSpectrum(const Pass& pass, bool permutesInPlace) {
    const SpectrumLayout& layout = *pass.spectrumLayout;
    buffers_.push_back(
        builder.addBuffer({.name = spectra_.empty() ? "bins" : fmt::format("bins{}", spectra_.size() + 1),
                           .scalar = scalar_,
                           .width = (isComplex(layout.type) ? 2 : 1) * layout.binsPerElement,
                           .aliased = permutesInPlace,
                           .spanBytes = pass.takesOneEntry ? layout.entryBytes() : layout.bytes}));
    arguments_.push_back(pass.bound(pass.spectrum));
    spectra_[&layout] = buffers_.back();
}

/// Declares enough shared memory for the largest tile of the passes. A relay needs at least one cell, through
/// which a work-group's first thread gives its ticket to the others.
void KernelBuilder::declareTile() {
    std::int64_t cells = passes_.front().mapping.relay ? 1 : 0;
    for (const Pass& pass : passes_) {
        cells = std::max(cells, pass.allCells());
    }
    if (cells > 0) {
        const bool isSplit = passes_.front().mapping.isSplit;
        tile = builder.addBuffer({.name = isSplit ? "parts" : "tile",
                                  .scalar = scalar_,
                                  .width = static_cast<int>(passes_.front().cellBytes() / bytesOf(scalar_)),
                                  .sharedLength = cells});
    }
}

/// Declares the arguments that say which items of the batch a launch takes, if a call may take fewer than
/// all.
void KernelBuilder::declareItems() {
    for (const Pass& pass : passes_) {
        if (const std::optional<int> d = pass.itemDigit()) {
            const std::int64_t items = pass.digits[*d].extent.largestCount();
            numberValues_[itemsNumber] = addNumber(itemsNumber, "items", {1, static_cast<double>(items)});
            if (pass.mapping.sliceItems > 0) {
                firstItem_ = addNumber(firstItemNumber, "firstItem", {0, static_cast<double>(items - 1)});
            }
            return;
        }
    }
}

} // namespace gpuconv::fusion
