#include "fusion/problem/call_numbers.hpp"
#include "runtime/handles.hpp"
#include "support/fail.hpp"
#include "support/integers.hpp"

#include <gpuconv/buffer.hpp>
#include <gpuconv/offsets.hpp>

#include <algorithm>
#include <limits>

namespace gpuconv {

Offsets::Offsets(const Device& device, const std::vector<std::int64_t>& offsets) {
    using fusion::ItemRow;
    if (offsets.empty() || offsets.front() != 0) {
        fail(ErrorCode::InvalidArgument, "the offsets must start with 0, but {}",
             offsets.empty() ? "there are none" : fmt::format("the first is {}", offsets.front()));
    }
    std::vector<ItemRow> rows;
    std::int64_t shortest = maxElements;
    std::int64_t longest = 0;
    for (std::size_t item = 0; item + 1 < offsets.size(); ++item) {
        const std::int64_t start = offsets[item];
        if (offsets[item + 1] <= start) {
            fail(ErrorCode::InvalidArgument,
                 "the offsets must ascend, but offset {} is {} and the next is {}", item, start,
                 offsets[item + 1]);
        }
        const std::int64_t length = offsets[item + 1] - start;
        if (constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max(); length > most) {
            fail(ErrorCode::LimitExceeded, "item {} has the length {}; the limit is {}", item, length, most);
        }
        rows.push_back({static_cast<std::int32_t>(length),
                        static_cast<std::int32_t>(start % ItemRow::startBase),
                        static_cast<std::int32_t>(start / ItemRow::startBase)});
        shortest = std::min(shortest, length);
        longest = std::max(longest, length);
    }
    Buffer table(device, ConstView(rows.data(), Type::Int32, std::ssize(rows) * ItemRow::words));
    state_ =
        std::make_shared<State>(State{device, table, std::ssize(rows), shortest, longest, offsets.back()});
}

} // namespace gpuconv
