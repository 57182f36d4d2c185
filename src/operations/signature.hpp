#pragma once

#include "fusion/problem/formula.hpp"
#include "support/array_layout.hpp"

#include <gpuconv/apply_options.hpp>

#include <array>
#include <string>

namespace gpuconv {

/// What each call must give a plan's operations.
struct Signature {
    struct Array {
        std::string name;
        std::string_view hook; ///< The first that uses it.
        ArrayLayout layout; ///< With the rank of the broadcast shape, unless it is gathered or scattered to.
        int writes = 0;
        bool isReadBeforeStore = false;
        int lengthNumber = 0; ///< If it is open-ended, the call's number that gives the length of its view.

        fusion::Formula length() const;

        bool operator==(const Array&) const = default;
    };

    struct Parameter {
        std::string name;
        std::string_view hook; ///< The first that uses it.
        Type type = Type::Float32;
        int first = 0;                       ///< Of its words among the call's numbers.
        std::optional<std::int64_t> highest; ///< Of a count.

        bool operator==(const Parameter&) const = default;
    };

    // These throw `InvalidArgument` for a name that is known with another type or layout, or `LimitExceeded`.

    Array& add(const std::string& name, std::string_view hook, ArrayLayout layout, bool isOpenEnded = false);
    fusion::Memory memoryOf(const Array& array) const;

    fusion::Pair add(const std::string& name, std::string_view hook, Type type,
                     std::optional<std::int64_t> highest = {});

    /// The views in the order of `arrays`. Throws `InvalidArgument` for one that is missing, unknown or not
    /// writable.
    std::vector<ConstView> viewsIn(const ApplyOptions& options) const;

    /// Fills in the parameters' words. Throws `InvalidArgument` for one that is missing, unknown or not of
    /// its type.
    void putNumbers(const ApplyOptions& options, std::span<std::int64_t> numbers, bool hasInt64) const;

    bool operator==(const Signature&) const = default;

    std::vector<Array> arrays;
    std::vector<Parameter> parameters;
    int numberCount = 1;

private:
    int addNumbers(int count, const std::string& name);
};

} // namespace gpuconv
