#include <gpuconv/multi_device.hpp>

#include "execution/joined_factors.hpp"
#include "execution/view_checks.hpp"
#include "spec/spec_state.hpp"
#include "support/copy_on_write.hpp"
#include "support/fail.hpp"

#include <future>

namespace gpuconv {
namespace {

/// Whether an array is divided among the devices along axis 0, rather than broadcast to all of them.
bool isSpread(const ArrayLayout& layout) {
    return layout.hasFirstAxis && layout.shape.front() > 1;
}

/// The view of an array that starts at the lowest address of `items`. An array that is broadcast along axis 0
/// keeps its whole view.
ConstView itemsIn(const ConstView& view, const ArrayLayout& layout, Interval items) {
    if (!isSpread(layout)) {
        return view;
    }
    const std::int64_t stride = layout.strides.front();
    return view.subview(stride < 0 ? (items.high + 1 - layout.shape.front()) * stride : items.low * stride);
}

std::vector<ConstView> itemsIn(std::span<const ConstView> views, const ArrayLayout& layout, Interval items) {
    std::vector<ConstView> parts;
    parts.reserve(views.size());
    for (std::size_t part = 0; part < views.size(); ++part) {
        parts.push_back(layout.isRead(part) ? itemsIn(views[part], layout, items) : views[part]);
    }
    return parts;
}

View writable(const ConstView& host) {
    return {writableHostBytesOf(host), host.type(), host.size()};
}

void requireOnHost(std::span<const ConstView> views) {
    if (!std::ranges::all_of(views, &ConstView::isOnHost)) {
        fail(invalid,
             "a call for several devices takes host memory; for arrays on the devices, use each part()");
    }
}

/// The spec for one device, which takes only `items` of the batch of `whole`.
ConvolutionSpec specFor(ConvolutionSpec spec, const CheckedSpec& whole, Interval items) {
    Settings& settings = ownedState(detail::Access::state(spec));
    const Shard part{items, whole.outputShape.front()};
    settings.output.cut = {0, [part](std::int64_t) { return part; }};
    for (const auto& [array, layout] :
         {std::pair(&settings.input, settings.preparesInput ? &whole.prepared : &whole.applied),
          std::pair(&settings.filter, settings.preparesInput ? &whole.applied : &whole.prepared)}) {
        if (isSpread(*layout)) {
            array->shape.front() = items.size();
            array->cut = settings.output.cut;
        }
    }
    return spec;
}

} // namespace

struct GPUCONV_HIDDEN MultiDeviceConvolution::State {
    State(const std::vector<Device>& given, const ConvolutionSpec& spec) : devices(given), whole(spec) {
        const fusion::Axis& first = whole.job.problem.axes.front();
        if (!whole.variableAxes.empty()) {
            fail(ErrorCode::Unsupported, "a plan on several devices takes no variable or ragged axis");
        }
        if (devices.empty()) {
            fail(invalid, "the list of devices is empty");
        }
        if (first.kind != fusion::Axis::Kind::Batch || first.channel != fusion::Channel::None) {
            fail(invalid, "the devices share axis 0, which must be a batch; but it is convolved, summed or "
                          "the channel axis");
        }
        for (int d = 0; d < std::ssize(devices) && !itemsOf(d).isEmpty(); ++d) {
            parts.emplace_back(devices[d], specFor(spec, whole, itemsOf(d)));
        }
    }

    Interval itemsOf(int device) const {
        if (device < 0 || device >= std::ssize(devices)) {
            fail(invalid, "device {} does not exist; there are {}", device, devices.size());
        }
        return evenPart(whole.outputShape.front(), std::ssize(devices), device);
    }

    /// Calls `work` with each device's plan and items, each on a thread of its own, and waits for all of
    /// them.
    void onEachDevice(const std::function<void(Convolution&, Interval)>& work) {
        std::vector<std::future<void>> running;
        running.reserve(parts.size());
        for (int d = 0; d < std::ssize(parts); ++d) {
            running.push_back(std::async(std::launch::async, work, std::ref(parts[d]), itemsOf(d)));
        }
        std::ranges::for_each(running, &std::future<void>::get);
    }

    void setKernel(std::span<const ConstView> views) {
        requireOnHost(views);
        const JoinedFactors joined(views, whole, devices.front(), queueFor(std::nullopt, devices.front()));
        const std::span<const ConstView> taps = joined.parts;
        checkViews(taps, whole.prepared, devices.front());
        onEachDevice(
            [&](Convolution& part, Interval items) { part.setKernel(itemsIn(taps, whole.prepared, items)); });
    }

    /// The options for one device, in which each further array starts at that device's items.
    ApplyOptions optionsFor(ApplyOptions options, const CheckedCall& call, Interval items) const {
        for (std::size_t a = 0; a < call.arrays.size(); ++a) {
            const Signature::Array& array = whole.signature.arrays[a];
            const ConstView view = itemsIn(call.arrays[a], array.layout, items);
            if (call.writes(a)) {
                options.array(array.name, writable(view));
            } else {
                options.array(array.name, view);
            }
        }
        return options;
    }

    void apply(std::span<const ConstView> inputs, std::span<const ConstView> outputs,
               const ApplyOptions& options) {
        if (stateOf(options).stream || stateOf(options).workspace || stateOf(options).batch) {
            fail(invalid, "a call for several devices takes no stream, workspace or batch; use each part()");
        }
        for (const Signature::Array& array : whole.signature.arrays) {
            if (array.writes > 0 && !array.layout.hasFirstAxis) {
                fail(ErrorCode::Unsupported,
                     "several devices cannot scatter to the array '{}'; use each part()", array.name);
            }
        }
        requireOnHost(inputs);
        requireOnHost(outputs);
        requireOnHost(whole.signature.viewsIn(options));
        const CheckedCall call(whole, devices.front(), 0, inputs, outputs, options);

        onEachDevice([&](const Convolution& part, Interval items) {
            std::vector<View> results;
            std::ranges::transform(itemsIn(outputs, whole.output, items), std::back_inserter(results),
                                   writable);
            part.apply(itemsIn(inputs, whole.applied, items), results, optionsFor(options, call, items));
        });
    }

    std::vector<Device> devices;
    CheckedSpec whole;

    /// The plan of each device that has items. Devices without items are the last, and have no plan.
    std::vector<Convolution> parts;
};

MultiDeviceConvolution::MultiDeviceConvolution(const std::vector<Device>& devices,
                                               const ConvolutionSpec& spec)
    : state_(std::make_unique<State>(devices, spec)) {}

MultiDeviceConvolution::MultiDeviceConvolution(MultiDeviceConvolution&& other) noexcept = default;
MultiDeviceConvolution& MultiDeviceConvolution::operator=(MultiDeviceConvolution&& other) noexcept = default;
MultiDeviceConvolution::~MultiDeviceConvolution() = default;

MultiDeviceConvolution::State& MultiDeviceConvolution::state() const {
    if (!state_) {
        fail(ErrorCode::InvalidState, "this MultiDeviceConvolution has been moved from");
    }
    return *state_;
}

MultiDeviceConvolution& MultiDeviceConvolution::setKernel(const ConstView& taps) & {
    state().setKernel({&taps, 1});
    return *this;
}

MultiDeviceConvolution& MultiDeviceConvolution::setKernel(const std::vector<ConstView>& entries) & {
    state().setKernel(entries);
    return *this;
}

void MultiDeviceConvolution::apply(const ConstView& input, const View& output,
                                   const ApplyOptions& options) const {
    const ConstView& result = output;
    state().apply({&input, 1}, {&result, 1}, options);
}

void MultiDeviceConvolution::apply(const std::vector<ConstView>& inputs, const std::vector<View>& outputs,
                                   const ApplyOptions& options) const {
    state().apply(inputs, std::vector<ConstView>(outputs.begin(), outputs.end()), options);
}

Slab MultiDeviceConvolution::slab(int device) const {
    const Interval items = state().itemsOf(device);
    return {items.low, items.size()};
}

Convolution& MultiDeviceConvolution::part(int device) {
    if (state().itemsOf(device).isEmpty()) {
        fail(invalid, "device {} has no items, and so no plan", device);
    }
    return state().parts[device];
}

} // namespace gpuconv
