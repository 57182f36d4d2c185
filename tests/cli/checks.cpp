#include "cli/checks.hpp"

#include <cmath>

namespace gpuconv::cli::test {

void saveFloats(const std::string& name, const Shape& shape, const Numbers& numbers) {
    save(name, npyFile("<f4", shape, bytesOf<float>(numbers)));
}

void saveSound(const std::string& name, int channels, const Numbers& samples, int rate) {
    save(name,
         wavFile({.channels = channels, .bits = 32, .rate = rate, .isFloat = true}, bytesOf<float>(samples)));
}

Array convolve(std::string_view arguments, const std::string& output, std::string_view warning) {
    const Outcome outcome = run(fmt::format("convolve {} -o {}", arguments, output));
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.succeeded);
    CHECK(outcome.out.empty());
    CHECK(std::ranges::count(outcome.err, '\n') == (warning.empty() ? 0 : 1));
    CHECK(contains(outcome.err, warning));
    return readArray(output);
}

void checkResult(const Array& result, const Shape& shape, const Numbers& expected, double tolerance) {
    const Numbers numbers = numbersOf(result);
    CAPTURE(numbers, expected);
    CHECK(result.info.shape == shape);
    CHECK(std::ranges::equal(numbers, expected,
                             [&](double a, double b) { return std::abs(a - b) <= tolerance; }));
}

void checkRefused(std::string_view arguments, std::string_view cause, std::string_view prefix) {
    const std::vector<std::string> names = listFiles();
    std::vector<std::string> contents(names.size());
    std::ranges::transform(names, contents.begin(), load);

    const Outcome outcome = run(fmt::format("convolve {}", arguments), prefix);
    CAPTURE(arguments, outcome.err);
    CHECK(!outcome.succeeded);
    CHECK(outcome.err.starts_with("gpuconv: error: "));
    CHECK(contains(outcome.err, cause));
    CHECK(std::ranges::count(outcome.err, '\n') == 1);
    CHECK(listFiles() == names);
    CHECK(std::ranges::equal(names, contents, {}, load));
}

Array read(const std::string& name, std::string_view contents) {
    save(name, contents);
    return readArray(name);
}

void checkArray(const Array& array, const Shape& shape, const Numbers& numbers) {
    CHECK(array.info.shape == shape);
    CHECK(numbersOf(array) == numbers);
}

std::string refusalOf(const std::string& name, std::string_view contents) {
    try {
        read(name, contents);
    } catch (const std::runtime_error& error) {
        return error.what();
    }
    return "";
}

void checkUnreadable(const std::string& name, std::string_view contents, std::string_view cause) {
    const std::string message = refusalOf(name, contents);
    CAPTURE(message, cause);
    CHECK(contains(message, name));
    CHECK(contains(message, cause));
    CHECK(!contains(message, "\n"));
}

} // namespace gpuconv::cli::test
