#include "fusion/frame.hpp"

#include "fusion/describe.hpp"
#include "fusion/element.hpp"
#include "ir/reals.hpp"
#include "support/fail.hpp"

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

/// Each once, with the longest span that the pass has of it.
std::vector<Memory> arraysOf(const Pass& pass) {
    std::vector<Memory> arrays;
    const auto add = [&](const Memory& memory) {
        const auto known = std::ranges::find(arrays, memory.argument, &Memory::argument);
        if (known == arrays.end()) {
            arrays.push_back(memory);
        } else {
            known->spanBytes = std::max(known->spanBytes, memory.spanBytes);
        }
    };

    for (const ArrayView* view : {&pass.source, &pass.sink}) {
        const bool isReplaced =
            view == &pass.source ? pass.stages.front().has(Step::Recall) : pass.stages.back().has(Step::Keep);
        const int planes = isReplaced || !view->operand.hasMemory ? 0 : view->operand.planes();
        for (const int part : pass.partsOf(*view)) {
            for (int plane = 0; plane < planes; ++plane) {
                add({{view->slot, part * planes + plane, view->byteOffset}, view->type(), view->spanBytes()});
            }
        }
    }
    for (const Function* function : pass.functions()) {
        function->forEachNode(
            [&](const Node& node) { node.op == Node::Op::Read ? add(node.memory) : void(); });
        for (const Write& write : function->writes) {
            add(write.memory);
        }
    }
    return arrays;
}

} // namespace

Frame::Frame(const Pass& passToLower, std::string name, fft::TwiddleTable& twiddleTable)
    : pass(passToLower), twiddles(twiddleTable), tabulation(pass, twiddleTable),
      builder(std::move(name), pass.threads, pass.groups()), entry(builder.integer(0)),
      groups_{.perTile = pass.groups()} {
    declareBuffers();
    declareItems();
    declareParameters();
    if (pass.takesOneEntry) {
        entry = addNumber(0, "entry", {0, std::max(pass.entries->mix.entries() - 1.0, 1.0)});
    }
    if (arguments_.size() > mostArguments) {
        fail(ErrorCode::LimitExceeded, "a launch of the plan would take {} buffers; the limit is {}",
             arguments_.size(), mostArguments);
    }
}

Launch Frame::finish() && {
    return {std::make_shared<ir::Kernel>(std::move(builder).finish(pass.residentGroups)), groups_,
            std::move(arguments_), std::move(numbers_)};
}

int Frame::bufferAt(const Argument& argument) const {
    return static_cast<int>(std::ranges::find(arguments_, argument) - arguments_.begin());
}

ir::Value Frame::parameter(const Node& node) const {
    const ir::Value first = parameterWords_.at(node.integer);
    if (!node.isReal()) {
        return first;
    }
    const bool isWide = node.kind == Node::Kind::Double;
    return fromBits(first, isWide ? parameterWords_.at(node.integer + 1) : first,
                    isWide ? ir::Scalar::Float64 : ir::Scalar::Float32);
}

int Frame::addBuffer(Argument argument, ir::Buffer buffer) {
    arguments_.push_back(argument);
    return builder.addBuffer(std::move(buffer));
}

ir::Value Frame::addNumber(int number, std::string name, ir::Range range) {
    numbers_.push_back(number);
    return builder.addArgument(std::move(name), range);
}

void Frame::declareParameters() {
    const auto declare = [&](const Node& node) {
        const Interval values = valuesOf(node.isReal() ? Type::Int32 : node.memory.type);
        for (auto number = static_cast<int>(node.integer);
             number <= node.integer + (node.kind == Node::Kind::Double ? 1 : 0); ++number) {
            if (!parameterWords_.contains(number)) {
                parameterWords_[number] =
                    addNumber(number, fmt::format("parameter{}", number),
                              {static_cast<double>(values.low), static_cast<double>(values.high)});
            }
        }
    };
    for (const Function* function : pass.functions()) {
        function->forEachNode(
            [&](const Node& node) { node.op == Node::Op::Parameter ? declare(node) : void(); });
    }
}

void Frame::declareBuffers() {
    const std::vector<Memory> arrays = arraysOf(pass);
    const auto countOf = [&](Slot slot) {
        return std::ranges::count_if(arrays,
                                     [&](const Memory& memory) { return memory.argument.slot == slot; });
    };
    const bool permutesInPlace = countOf(Slot::Spectrum) > 0 && pass.storage;
    const bool isInPlace = pass.mayBeInPlace && countOf(Slot::Input) > 0 && countOf(Slot::Output) > 0;

    for (const auto& [argument, type, spanBytes] : arrays) {
        const Slot slot = argument.slot;
        const std::string number = countOf(slot) > 1 ? std::to_string(arguments_.size()) : "";
        ir::Buffer buffer = bufferOf(std::string(nameOf(slot)) + number, type, spanBytes);
        buffer.aliased = slot == Slot::Spectrum ? permutesInPlace
                                                : isInPlace && (slot == Slot::Input || slot == Slot::Output);
        addBuffer(argument, std::move(buffer));
    }
    if (const Storage* storage = pass.storage.get()) {
        spectrum = addBuffer(pass.spectrum,
                             {.name = "bins",
                              .scalar = scalar(),
                              .width = (isComplex(storage->type) ? 2 : 1) * storage->binsPerElement,
                              .aliased = permutesInPlace,
                              .spanBytes = pass.takesOneEntry ? storage->entryBytes() : storage->bytes});
    }
    if (needsTable(pass) || !tabulation.isEmpty()) {
        table = addBuffer({Slot::Twiddles},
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
    itemsEnd = addNumber(0, "items", {1, static_cast<double>(items)}) * digit.perItem;

    const bool isSlowest = !pass.groupOrder.empty() && pass.groupOrder.back() == *d;
    if (isSlowest) {
        groups_ = {pass.groups() / digit.tiles(), digit.perItem, digit.width * digit.turns};
    }
    testsItems = !isSlowest || digit.perItem % digit.width != 0;
}

} // namespace gpuconv::fusion
