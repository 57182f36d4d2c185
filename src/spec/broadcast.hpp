#pragma once

#include "fusion/problem/problem.hpp"
#include "spec/spec_state.hpp"
#include "support/array_layout.hpp"
#include "support/checked_enum.hpp"

namespace gpuconv {

/// The axes of the broadcast shape. A matrix has two of them for its one channel axis: rows, then columns.
class Broadcast {
public:
    /// Finds the convolved axes and the channel axis. Throws `InvalidArgument`.
    explicit Broadcast(const Settings& settings);

    int rank() const { return static_cast<int>(isConvolved_.size()); }

    /// The axis that a caller's number names, for a setting that only convolved axes have.
    int convolvedAxis(int number, std::string_view setting) const;

    template <class T>
    std::optional<T> valueOn(int axis, const Settings::PerAxis<T>& setting, std::string_view name) const {
        std::optional<T> value = setting.all;
        for (const auto& [number, single] : setting.single) {
            value = convolvedAxis(number, name) == axis ? single : value;
        }
        return value;
    }

    /// With their kinds and labels.
    std::vector<fusion::Axis> axes() const;

    /// For each of those, its place in an array's own shape, or -1 if the array lacks it.
    std::vector<int> placesIn(fusion::Array array, std::size_t ownRank) const;

    int axisNumbered(int number) const;

private:
    void findChannelAxis(const Settings& settings, int filterRank);

    std::vector<bool> isConvolved_;
    std::optional<Matrix> matrix_;
    int channelAxis_ = -1;
};

} // namespace gpuconv
