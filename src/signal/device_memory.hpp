#pragma once

#include <gpuconv/apply_options.hpp>
#include <gpuconv/buffer.hpp>

#include <functional>

namespace gpuconv::signal {

/// Throws `InvalidArgument` for a view of another type, or with fewer elements.
void checkView(std::string_view name, const ConstView& view, Type type, std::int64_t size);

/// Gives just those elements.
template <class AnyView>
AnyView checkedView(std::string_view name, const AnyView& view, Type type, std::int64_t size) {
    checkView(name, view, type, size);
    return view.subview(0, size);
}

/// Throws `LimitExceeded` if a table would not fit on the device, before the host spends time on it.
void checkTable(const Device& device, std::string_view name, Type type, std::int64_t size);

/// Values in a type of arithmetic, which takes only the real parts if it is real.
Buffer tableOf(const Device& device, Type type, std::int64_t size,
               const std::function<std::complex<double>(std::int64_t)>& valueAt);

ApplyOptions optionsOn(const std::optional<Stream>& stream);

/// Brings host memory to the device once for all the launches of a call. It keeps its buffers for the next.
class Stager {
public:
    using Work = std::function<void(const std::vector<ConstView>& inputs, const View& output)>;

    explicit Stager(Device device) : device_(std::move(device)) {}

    /// `work` writes all of the output. If anything is staged, it is complete on return.
    void run(std::vector<ConstView> inputs, const View& output, const std::optional<Stream>& stream,
             const Work& work);

private:
    Buffer& roomFor(const ConstView& host, std::size_t slot);

    Device device_;
    std::map<std::size_t, Buffer> rooms_;
};

} // namespace gpuconv::signal
