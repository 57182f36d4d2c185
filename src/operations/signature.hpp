#pragma once

#include "array_layout.hpp"
#include "fusion/formula.hpp"

#include <gpuconv/apply_options.hpp>

#include <array>
#include <string>

namespace gpuconv {

/// What each call must give a plan's operations.
struct Signature {
    struct Array {
        std::string name;
        std::string_view stage; ///< The first that uses it.
        ArrayLayout layout;     ///< With the rank of the broadcast shape.
        int writes = 0;
        bool isReadBeforeStore = false;

        bool operator==(const Array&) const = default;
    };

    struct Parameter {
        std::string name;
        std::string_view stage; ///< The first that uses it.
        Type type = Type::Float32;
        int first = 0; ///< Of its words among the call's numbers.

        bool operator==(const Parameter&) const = default;
    };

    // These throw `InvalidArgument` for a name that is known with another type or layout.

    Array& add(const std::string& name, std::string_view stage, ArrayLayout layout);
    fusion::Memory memoryOf(const Array& array) const;

    /// Also throws `LimitExceeded`.
    fusion::Pair add(const std::string& name, std::string_view stage, Type type);

    /// The views in the order of `arrays`. Throws `InvalidArgument` for one that is missing, unknown or not
    /// writable.
    std::vector<ConstView> viewsIn(const ApplyOptions& options) const;

    /// Fills in the parameters' words. Throws `InvalidArgument` for one that is missing, unknown or not of
    /// its type.
    void putNumbers(const ApplyOptions& options, std::span<std::int64_t> numbers) const;

    bool operator==(const Signature&) const = default;

    std::vector<Array> arrays;
    std::vector<Parameter> parameters;
    int numberCount = 1;
};

} // namespace gpuconv
