#include "runtime/executable.hpp"

#include "ir/printer.hpp"
#include "support/fail.hpp"

#include <future>

namespace gpuconv::runtime {

using fusion::Slot;

static_assert(fusion::mostArguments <= backend::maxBindings && fusion::firstItemNumber < backend::maxScalars);

namespace {

/// A list whose greatest length is known when it is made, so that its elements never move. It stays off the
/// heap up to `Few` elements.
template <class T, std::size_t Few>
class ShortList {
public:
    explicit ShortList(std::size_t capacity) : many_(capacity > Few ? capacity : 0) {}

    void append(const T& element) { data()[size_++] = element; }
    std::span<const T> last(std::size_t count) { return {data() + size_ - count, count}; }

private:
    T* data() { return many_.empty() ? few_.data() : many_.data(); }

    std::array<T, Few> few_;
    std::vector<T> many_;
    std::size_t size_ = 0;
};

void checkTypes(const ir::Kernel& kernel, const DeviceLimits& limits) {
    if (!limits.float64 && kernel.uses(ir::Scalar::Float64)) {
        fail(ErrorCode::Unsupported, "the plan needs double arithmetic (fp64), which the device lacks");
    }
    if (!limits.int64 && kernel.uses(ir::Scalar::Int64)) {
        fail(ErrorCode::Unsupported, "the plan needs 64-bit integers (int64), which the device lacks: it has "
                                     "an array of uint32 or int64, "
                                     "or an index or an integer formula that may pass 2^31");
    }
}

} // namespace

Executable::Executable(std::shared_ptr<OpenDevice> device, const fusion::Program& program,
                       const Target& target)
    : device_(std::move(device)) {
    for (const fusion::Launch& launch : program.launches) {
        checkTypes(*launch.kernel, target.limits);
    }
    const auto compile = [&](const fusion::Launch& launch) {
        const ir::Kernel& kernel = *launch.kernel;
        const backend::KernelSource source{kernel.name, ir::print(kernel, target.dialect), kernel.threads,
                                           kernel.sharedBytes(), launch.kernel};
        Step step{device_->kernels.get(source), launch};
        step.launch.kernel.reset();
        return step;
    };

    std::vector<std::future<Step>> compiles;
    compiles.reserve(program.launches.size());
    for (const fusion::Launch& launch : program.launches) {
        compiles.push_back(std::async(std::launch::async, compile, std::cref(launch)));
    }
    if (program.clearing) {
        clearing_ = compile(*program.clearing);
    }
    for (std::future<Step>& step : compiles) {
        steps_.push_back(step.get());
    }
    uploadTwiddles(program.twiddles, program.type);
}

void Executable::uploadTwiddles(const fft::TwiddleTable& table, Type type) {
    const std::vector<std::complex<double>>& wide = table.entries();
    const std::vector<std::complex<float>> narrow(wide.begin(), wide.end());
    const auto bytes = isDouble(type) ? std::as_bytes(std::span(wide)) : std::as_bytes(std::span(narrow));
    if (!bytes.empty()) {
        twiddles_ = device_->backend->allocate(std::ssize(bytes));
        device_->backend->setupQueue().upload(bytes, {twiddles_.get()});
    }
}

template <class Visit>
void Executable::forEachLaunch(const Bindings& bound, std::int64_t items, const Visit& visit) const {
    if (clearing_ && !bound.areCountersClear) {
        visit(*clearing_, 0, items);
    }
    for (auto opening = steps_.begin(); opening != steps_.end();) {
        const auto end =
            std::find_if(opening + 1, steps_.end(), [](const Step& step) { return step.launch.opensSlice; });
        const auto sliced =
            std::find_if(opening, end, [](const Step& step) { return step.launch.sliceItems > 0; });
        const std::int64_t slice = sliced != end ? sliced->launch.sliceItems : items;
        std::int64_t first = 0;
        do {
            for (const Step& step : std::ranges::subrange(opening, end)) {
                // What all items share is done once.
                if (first == 0 || std::ranges::count(step.launch.numbers, fusion::firstItemNumber) > 0) {
                    visit(step, first, std::min(first + slice, items));
                }
            }
            first += slice;
        } while (first < items);
        opening = end;
    }
}

void Executable::enqueue(backend::Queue& queue, Bindings bound, std::span<const std::int64_t> numbers) const {
    const backend::Binding table{twiddles_.get()};
    bound[Slot::Twiddles] = {&table, 1};

    std::size_t bindingCount = 0;
    std::size_t scalarCount = 0;
    std::size_t launchCount = 0;
    forEachLaunch(bound, numbers.front(), [&](const Step& step, std::int64_t, std::int64_t) {
        bindingCount += step.launch.arguments.size();
        scalarCount += step.launch.numbers.size();
        ++launchCount;
    });

    ShortList<backend::Binding, 96> bindings(bindingCount);
    ShortList<std::int64_t, 64> scalars(scalarCount);
    ShortList<backend::Launch, 16> launches(launchCount); // They point into the other two lists.
    forEachLaunch(bound, numbers.front(),
                  [&](const Step& step, std::int64_t firstItem, std::int64_t itemsEnd) {
                      for (const auto& [slot, part, byteOffset] : step.launch.arguments) {
                          bindings.append(bound[slot][part].movedBy(byteOffset));
                      }
                      for (const int number : step.launch.numbers) {
                          scalars.append(number == 0                         ? itemsEnd
                                         : number == fusion::firstItemNumber ? firstItem
                                                                             : numbers[number]);
                      }
                      launches.append({step.kernel.get(), step.launch.groups.forItems(itemsEnd - firstItem),
                                       bindings.last(step.launch.arguments.size()),
                                       scalars.last(step.launch.numbers.size())});
                  });
    queue.enqueue(launches.last(launchCount));
}

} // namespace gpuconv::runtime
