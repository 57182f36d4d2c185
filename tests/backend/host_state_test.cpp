#include "backend/host_state.hpp"

#include "support/fixtures.hpp"

#include <clocale>

namespace gpuconv::test {

TEST_CASE("The locale outlasts compiles that overlap", "[locale]") {
    const std::string original = std::setlocale(LC_ALL, nullptr);
    std::optional<backend::HostStateScope> first(std::in_place);
    if (std::setlocale(LC_ALL, "C.UTF-8") == nullptr) {
        reportSkip("this system has no locale C.UTF-8");
        return;
    }
    std::optional<backend::HostStateScope> second(std::in_place);
    first.reset();
    second.reset();
    CHECK(std::setlocale(LC_ALL, nullptr) == original);
}

} // namespace gpuconv::test
