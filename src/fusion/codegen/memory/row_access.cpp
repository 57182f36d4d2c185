#include "fusion/codegen/memory/row_access.hpp"

#include "fusion/codegen/memory/element.hpp"
#include "fusion/codegen/memory/line_access.hpp"
#include "ir/reals.hpp"

namespace gpuconv::fusion {

namespace {

constexpr int widestVector = 16;

/// The integers that lie side by side in some words, the lowest bits first.
std::vector<ir::Value> unpacked(std::span<const ir::Value> words, const ir::Buffer& buffer) {
    const int bits = 8 * buffer.elementBytes();
    std::vector<ir::Value> integers;
    for (const ir::Value word : words) {
        for (int below = 0; below < 32; below += bits) {
            integers.push_back(isUnsigned(buffer.packing)
                                   ? bitAnd(shiftedRight(word, below), (1 << bits) - 1)
                                   : shiftedRight(shiftedLeft(word, 32 - bits - below), 32 - bits));
        }
    }
    return integers;
}

/// The words of some floats in a narrow type, if one instruction gives each; otherwise none.
std::vector<ir::Value> packedAtOnce(std::span<const ir::Value> x, Type type) {
    std::vector<ir::Value> words;
    if (x.size() != 4 || std::ranges::count(x, ir::Scalar::Float32, &ir::Value::type) != 4) {
        return words;
    }
    ir::Builder& builder = *x.front().builder;
    if (type == Type::UInt8) {
        words.push_back(
            builder.pure(ir::Op::PackBytes, ir::Scalar::Int32, {x[0], x[1], x[2], x[3]}, ir::anyWord));
    }
    for (std::size_t i = 0; i < x.size() && (type == Type::Float16 || type == Type::BFloat16); i += 2) {
        words.push_back(builder.pure(type == Type::Float16 ? ir::Op::PackHalves : ir::Op::PackBFloats,
                                     ir::Scalar::Int32, {x[i], x[i + 1]}, ir::anyWord));
    }
    return words;
}

std::vector<ir::Value> packed(std::span<const ir::Value> integers, const ir::Buffer& buffer) {
    const int bits = 8 * buffer.elementBytes();
    std::vector<ir::Value> words;
    for (int i = 0; i < std::ssize(integers); ++i) {
        const ir::Value field =
            isUnsigned(buffer.packing) ? integers[i] : bitAnd(integers[i], (1 << bits) - 1);
        if (const int below = i * bits % 32; below == 0) {
            words.push_back(field);
        } else {
            words.back() = field.builder->pure(ir::Op::Add, ir::Scalar::Int32,
                                               {words.back(), shiftedLeft(field, below)}, ir::anyWord);
        }
    }
    return words;
}

} // namespace

RowAccess::RowAccess(PassContext& context, const ArrayView& view)
    : context_(context), stencil_(*context.pass.mapping.stencil), view_(view), rows_(view),
      access_(context, view) {
    rows_.holdFirst(stencil_.row);
    if (stencil_.colourAxis >= 0) {
        rows_.holdFirst(stencil_.colourAxis);
    }
}

bool RowAccess::isContiguous() const {
    const Operand& operand = view_.operand;
    const Line& line = view_.axes[stencil_.row].line;
    const bool isPlain = line.stride == stencil_.colours && line.spacing == 1 && line.oddSide == 0 &&
                         line.rotation == 0 && !line.flips && !view_.axes[stencil_.row].isIndirect &&
                         !(view_.isSliced && context_.pass.axisExtents[stencil_.row].countsItems());
    const bool hasColours = stencil_.colourAxis < 0 || (view_.axes[stencil_.colourAxis].line.stride == 1 &&
                                                        !view_.axes[stencil_.colourAxis].isIndirect);
    return isPlain && hasColours && operand.hasMemory && !operand.isPlanar &&
           !isPackedComplex(operand.type) && !operand.isSeparate &&
           std::ranges::none_of(
               view_.axes, [](const AxisMap& map) { return sumsTerms(map.line) || map.line.oddSide != 0; });
}

std::int64_t RowAccess::first() const {
    const Line& line = view_.axes[stencil_.row].line;
    return std::max<std::int64_t>(line.support.low - line.first, 0) * stencil_.colours;
}

ir::Value RowAccess::end() const {
    const Line& line = view_.axes[stencil_.row].line;
    const Extent extent =
        stencil_.axes[stencil_.row].isConvolved ? line.extent() : context_.pass.axisExtents[stencil_.row];
    const std::int64_t supported =
        std::clamp<std::int64_t>(line.support.high - line.first + 1, 0, extent.bound);
    const ir::Value count = context_.kernel.endOf(extent);
    const ir::Value most = context_.builder.integer(supported);
    return (supported == extent.bound ? count : select(count < most, count, most)) * stencil_.colours;
}

std::int64_t RowAccess::shift() const {
    const AxisMap& map = view_.axes[stencil_.row];
    return (map.shift - map.line.first) * stencil_.colours;
}

RowAccess::Place RowAccess::locate(const ThreadCoord& coord, ir::Value element, ir::Value isWanted) const {
    Place place{.coord = std::make_shared<const ThreadCoord>(coord), .element = element};
    const ArrayPlaces places(context_, rows_);
    Location start = places.locate(*place.coord, 0, context_.builder.boolean(false));
    start.exists = both(start.exists, isWanted);
    places.forEachElement(start, [&](const Location& resolved) { place.row = resolved; });
    return place;
}

int RowAccess::wholeWidth() const {
    const ir::Buffer& buffer = context_.builder.buffer(access_.bufferOf(0));
    const int bytes = std::min(stencil_.vector * buffer.elementBytes(), widestVector);
    const bool hasInstruction =
        buffer.scalar != ir::Scalar::Int64 && bytes >= 4 && bytes > buffer.elementBytes();
    return hasInstruction ? bytes / bytesOf(buffer.scalar) : 0;
}

ir::Value RowAccess::isAligned(const Place& place) const {
    ir::Builder& builder = context_.builder;
    if (wholeWidth() == 0) {
        return builder.boolean(false);
    }
    const ir::Value address = place.offset() + builder.misalignment(access_.bufferOf(0));
    const ir::Value low = address.type() == ir::Scalar::Int32
                              ? address
                              : builder.pure(ir::Op::Cast, ir::Scalar::Int32, {address}, ir::anyWord);
    return bitAnd(low, stencil_.vector - 1) < 1;
}

bool RowAccess::alignsAlike() const {
    return !view_.operand.addressing && std::ranges::all_of(rows_.axes, [&](const AxisMap& map) {
        return map.line.stride % stencil_.vector == 0;
    });
}

std::vector<ir::Value> RowAccess::load(const Place& place, bool isWhole) const {
    ir::Builder& builder = context_.builder;
    const int number = access_.bufferOf(0);
    const ir::Buffer buffer = builder.buffer(number);
    const ir::Value isRead = both(place.row.exists, place.row.isStored);
    std::vector<ir::Value> stored;
    for (int element = 0; element < stencil_.vector;
         element = static_cast<int>(stored.size()) / buffer.width) {
        const ir::Value offset = place.offset() + element;
        std::vector<ir::Value> scalars = isWhole ? builder.loadVector(number, offset, wholeWidth(), isRead)
                                                 : builder.load(number, offset, isRead);
        if (isWhole && buffer.packing != ir::Packing::None) {
            scalars = unpacked(scalars, buffer);
        }
        stored.insert(stored.end(), scalars.begin(), scalars.end());
    }
    return stored;
}

Location RowAccess::elementOf(const Place& place, int element) const {
    const ArrayPlaces places(context_, view_);
    Location location = place.row;
    const ir::Value inRow = place.element + element;
    places.advance(location, stencil_.row, inRow / stencil_.colours);
    if (stencil_.colourAxis >= 0) {
        places.advance(location, stencil_.colourAxis, inRow % stencil_.colours);
    }
    location.offsets.front() = place.offset() + element;
    return location;
}

Values RowAccess::valuesOf(const Place& place, std::span<const ir::Value> stored) const {
    const std::size_t width = stored.size() / stencil_.vector;
    Values values(stencil_.vector);
    for (int element = 0; element < stencil_.vector; ++element) {
        values[element] = access_.valueOf(stored.subspan(element * width, width), elementOf(place, element));
    }
    return values;
}

void RowAccess::store(const Place& place, const Values& values) const {
    ir::Builder& builder = context_.builder;
    const int number = access_.bufferOf(0);
    const ir::Buffer buffer = builder.buffer(number);
    const ir::Value limit = end();
    const bool endsAtVector = limit.isConstant() && limit.instruction().integer % stencil_.vector == 0;

    std::vector<ArrayAccess::Store> stores;
    std::vector<ir::Value> parts;
    ir::Value isWhole = isAligned(place);
    for (int element = 0; element < stencil_.vector; ++element) {
        Location location = elementOf(place, element);
        location.exists = both(location.exists, place.element + (endsAtVector ? 0 : element) < limit);
        const ArrayAccess::Store& store =
            stores.emplace_back(access_.prepareStore(location, values[element]));
        parts.insert(parts.end(), store.parts.begin(), store.parts.begin() + buffer.width);
        if (view_.operand.function || element + 1 == stencil_.vector) {
            isWhole = both(isWhole, store.condition);
        }
    }

    std::vector<ir::Value> words =
        builder.packs ? packedAtOnce(parts, view_.type()) : std::vector<ir::Value>();
    std::vector<ir::Value> scalars = unpacked(words, buffer);
    if (words.empty()) {
        std::ranges::transform(parts, std::back_inserter(scalars),
                               [&](ir::Value part) { return encoded(part, view_.type()); });
        words = buffer.packing == ir::Packing::None || wholeWidth() == 0 ? scalars : packed(scalars, buffer);
    }
    if (const int width = wholeWidth(); width > 0) {
        for (int done = 0; done < std::ssize(words); done += width) {
            builder.storeVector(number, place.offset() + done / buffer.width,
                                std::span(words).subspan(done, width), isWhole);
        }
    }
    builder.when(negation(isWhole), [&] {
        for (std::size_t element = 0; element < stores.size(); ++element) {
            builder.store(number, stores[element].offset,
                          std::span(scalars).subspan(element * buffer.width, buffer.width),
                          stores[element].condition);
        }
    });
    for (const ArrayAccess::Store& store : stores) {
        if (store.mapped) {
            store.mapped->write(builder.boolean(true));
        }
    }
}

} // namespace gpuconv::fusion
