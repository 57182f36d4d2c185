#include "support/any_schedule.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"
#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/gpuconv.hpp>

#include <fstream>
#include <sstream>

namespace gpuconv::test {
namespace {

namespace fs = std::filesystem;

std::string contentsOf(const fs::path& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

void write(const fs::path& file, const std::string& text) {
    std::ofstream(file, std::ios::binary) << text;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

void nameTuningFile(const std::string& name) {
#ifdef _WIN32
    _putenv_s("GPUCONV_TUNING", name.c_str());
#else
    setenv("GPUCONV_TUNING", name.c_str(), 1);
#endif
}

/// A tuning file of its own.
struct Tuning {
    Tuning() { nameTuningFile(file.string()); }
    Tuning(const Tuning&) = delete;
    Tuning& operator=(const Tuning&) = delete;
    ~Tuning() { nameTuningFile("off"); }

    PlanInfo plan() const { return Convolution(testDevice(), spec).info(); }

    PlanInfo measure(TuningOptions options = TuningOptions().seconds(1e-3)) const {
        return Convolution(testDevice(), ConvolutionSpec(spec).effort(Effort::Measure, std::move(options)))
            .info();
    }

    ScratchFolder folder;
    fs::path file = folder.path() / "new" / "tuning.txt";
    ConvolutionSpec spec = ConvolutionSpec(Type::Float32, {64, 96}, {96}).mode(Mode::Circular);
};

} // namespace

TEST_CASE_METHOD(Tuning, "A measured plan is right, and later plans take it from the file", "[tuning]") {
    const std::vector<float> input = randomFloats(64 * 96, 1);
    const std::vector<float> taps = randomFloats(96, 2);
    std::vector<float> expected(input.size());
    for (std::size_t i = 0; i < input.size(); ++i) {
        double sum = 0;
        for (std::size_t j = 0; j < 96; ++j) {
            sum += double{taps[j]} * input[i / 96 * 96 + (i + 96 - j) % 96];
        }
        expected[i] = static_cast<float>(sum);
    }
    CHECK_FALSE(plan().isTuned());
    CHECK_FALSE(fs::exists(file));

    std::vector<TuningProgress> reports;
    const auto options =
        TuningOptions().seconds(2).onProgress([&](const TuningProgress& now) { reports.push_back(now); });
    Convolution measured(testDevice(), ConvolutionSpec(spec).effort(Effort::Measure, options));
    std::vector<float> output(input.size());
    measured.setKernel(taps).apply(input, output);
    CHECK(relativeDistance(output, expected) < 1e-6);

    REQUIRE(reports.size() > 1);
    CHECK(std::ranges::is_sorted(reports, {}, &TuningProgress::done));
    CHECK(reports.back().done == 1);
    CHECK(reports.back().bestSeconds > 0);
    CHECK(reports.back().bestSeconds <= reports.back().estimatedSeconds);

    CHECK(measured.info().isTuned());
    CHECK(plan().source() == measured.info().source());
    CHECK(plan().isTuned());
    CHECK_FALSE(Convolution(testDevice().withLimits("threads=32"), spec).info().isTuned());
    CHECK_FALSE(Convolution(testDevice(), ConvolutionSpec(spec).mode(Mode::Same)).info().isTuned());

    reports.clear();
    CHECK(measure(options).isTuned());
    CHECK(reports.empty());
    measure(TuningOptions(options).seconds(1e-3).again());
    CHECK_FALSE(reports.empty());
}

TEST_CASE_METHOD(Tuning, "An entry for 255 registers serves a device that has another number", "[tuning]") {
    spec = ConvolutionSpec(Type::ComplexFloat32, {4, 1600}, {1600}).mode(Mode::Circular);
    const Convolution tuned(withRegistersOf(testDevice(), "opencl"),
                            ConvolutionSpec(spec).effort(Effort::Measure, TuningOptions().seconds(1e-3)));

    // No such butterfly is planned for 128 registers.
    const std::string measured = contentsOf(file);
    REQUIRE(measured.find("registers=255 | ") != std::string::npos);
    write(file, measured.substr(0, measured.rfind(" | ")) +
                    " | fft 1 1600 pass complex 1 40 1 40 whole 1 1 1 1 threads 64 1 end\n");

    const Device device = withRegistersOf(testDevice(), GENERATE("xe-hpg", "gfx1100"));
    const std::vector<float> input = randomFloats(2 * 4 * 1600, 1);
    const std::vector<float> taps = randomFloats(2 * 1600, 2);
    const auto resultOn = [&](const Device& each, bool isTuned) {
        Convolution convolution(each, spec);
        CHECK(convolution.info().isTuned() == isTuned);
        std::vector<float> output(input.size());
        convolution.setKernel(ConstView(taps.data(), Type::ComplexFloat32, 1600))
            .apply(ConstView(input.data(), Type::ComplexFloat32, 6400),
                   View(output.data(), Type::ComplexFloat32, 6400));
        return output;
    };
    CHECK(relativeDistance(resultOn(device, true), resultOn(device.withLimits("registers=100"), false)) <
          2e-6);
}

TEST_CASE_METHOD(Tuning, "Transforms and plans with operations are measured too", "[tuning]") {
    const auto quick = TuningOptions().seconds(1e-3);
    CHECK(Fft(testDevice(), FftSpec(Type::Float32, {3, 74}).axes({1}).effort(Effort::Measure, quick))
              .info()
              .isTuned());

    const Array gain("gain", Type::Float32, {96});
    spec.onStore(
        [&](const Sample& s) { return s.value() * s.read(gain) * s.parameter("level", Type::Float32); });
    CHECK(measure().isTuned());
    CHECK(exportTuning(folder.path() / "two.txt") == 2);
}

TEST_CASE_METHOD(Tuning, "Measuring stays within its memory, and refuses what it cannot do", "[tuning]") {
    const auto quick = TuningOptions().seconds(1e-3);
    checkFails([&] { measure(TuningOptions(quick).memoryBytes(500)); }, ErrorCode::LimitExceeded,
               "may take only 500");
    checkFails([&] { measure(TuningOptions(quick).memoryBytes(0)); }, ErrorCode::InvalidArgument, "0 bytes");
    checkFails([&] { measure(TuningOptions().seconds(NAN)); }, ErrorCode::InvalidArgument, "nan seconds");
    CHECK_THROWS_AS(
        measure(TuningOptions(quick).onProgress([](const auto&) { throw std::range_error("stop"); })),
        std::range_error);
    CHECK_FALSE(plan().isTuned());

    // The two arrays alone have 48 KB.
    CHECK(measure(TuningOptions(quick).memoryBytes(4000)).isTuned());
}

TEST_CASE_METHOD(Tuning, "Plans go to another machine, however an editor has saved them", "[tuning]") {
    const std::string source = measure().source();
    const fs::path other = folder.path() / "exported.txt";
    CHECK(exportTuning(other) == 1);
    const std::string text = contentsOf(other);
    CHECK(exportTuning(other) == 1);
    CHECK(contentsOf(other) == text);

    for (const std::string& saved :
         {text, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"), text.substr(0, text.size() - 1),
          "\n" + replaced(text, "\n", " \n\n"), text + text}) {
        fs::remove(file);
        write(other, saved);
        CHECK(importTuning(other) == 1);
        CHECK(contentsOf(file) == text);

        write(file, saved);
        CHECK(plan().isTuned());
        CHECK(plan().source() == source);
        const Fft added(testDevice(),
                        FftSpec(Type::Float32, {8}).effort(Effort::Measure, TuningOptions().seconds(1e-3)));
        CHECK(importTuning(file) == 2);
    }
}

TEST_CASE_METHOD(Tuning, "A write that was torn at any byte loses only its own line", "[tuning]") {
    measure();
    const std::string good = contentsOf(file);
    const std::string entry = good.substr(good.find('\n') + 1);
    const fs::path other = folder.path() / "other.txt";
    write(other, good);

    for (std::size_t length = 1; length + 1 < entry.size(); ++length) {
        CAPTURE(length);
        write(file, good + entry.substr(0, length));
        CHECK(importTuning(file) == 1);
    }
    CHECK(plan().isTuned());

    for (std::size_t length = 1; length + 1 < good.size(); ++length) {
        CAPTURE(length);
        write(file, good.substr(0, length) + std::string(length % 2 * 9, '\0'));
        CHECK(importTuning(other) == 1);
        CHECK(importTuning(file) == 1);
    }
    CHECK(plan().isTuned());
    measure(TuningOptions().again());
}

TEST_CASE_METHOD(Tuning, "A damaged or foreign file is reported and left as it is", "[tuning]") {
    measure();
    const std::string good = contentsOf(file);
    const fs::path other = folder.path() / "other.txt";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"name,value\n1,2\n", "is not a tuning file"},
        {std::string("\x89PNG\0\0", 6), "is not a tuning file"},
        {replaced(good, "tuning 1", "tuning 2"), "version 2"},
        {replaced(good, "threads ", "threads 99999999999"), "line 2"},
        {good + "gpuconv\n", "line 3"}};
    for (const auto& [bad, cause] : cases) {
        write(file, bad);
        CHECK(plan().describe().find(cause) != std::string::npos);
        checkFails([&] { measure(); }, ErrorCode::FileFailed, cause);
        checkFails([&] { measure(TuningOptions().again()); }, ErrorCode::FileFailed, cause);
        checkFails([&] { exportTuning(other); }, ErrorCode::FileFailed, cause);
        CHECK(contentsOf(file) == bad);

        write(file, good);
        write(other, bad);
        checkFails([&] { importTuning(other); }, ErrorCode::FileFailed, cause);
        checkFails([&] { exportTuning(other); }, ErrorCode::FileFailed, cause);
        CHECK(contentsOf(other) == bad);
        CHECK(contentsOf(file) == good);
        fs::remove(other);
    }
    checkFails([&] { importTuning(other); }, ErrorCode::FileFailed, "no file");
    checkFails([&] { importTuning(folder.path()); }, ErrorCode::FileFailed, "cannot be read");
}

TEST_CASE_METHOD(Tuning, "A schedule that does not suit its problem is passed over", "[tuning]") {
    measure();
    const std::string good = contentsOf(file);
    const std::string key = good.substr(0, good.rfind(" | ") + 3);
    for (const char* schedule : {"fft 1 64 pass real 1 8 1 8 whole 1 1 1 1 threads 32 1 end",
                                 "fft 1 96 pass real 1 8 1 8 whole 1 1 1 1 threads 32 1 end",
                                 "fft 1 96 pass real 7 12 1 8 whole 1 1 1 1 threads 32 1 end",
                                 "fft 1 96 pass real 1 0 1 8 whole 1 1 1 1 threads 32 1 end",
                                 "fft 1 96 pass folded 1 12 1 8 whole 16 1 1 1 threads 128 1 end",
                                 "fft 1 96 pass real 1 12 1 8 whole 0 1 1 1 threads -5 0 end",
                                 "fft 1 96 pass real 1 12 1 8 whole 16 1 1 1 threads 128 1 relay 5 end",
                                 "direct 1 pass real 1 1 whole 1 1 1 1 threads 32 1 end"}) {
        INFO(schedule);
        write(file, key + schedule);
        const PlanInfo info = plan();
        CHECK_FALSE(info.isTuned());
        CHECK(info.describe().find("not used") == std::string::npos);
    }
}

TEST_CASE_METHOD(Tuning, "A file of version 1 still gives its plans", "[tuning]") {
    const fs::path old = folder.path() / "old.txt";
    write(old, "gpuconv tuning 1\n"
               "reference checking interpreter shared=232448,threads=1024,registers=255 | convolution "
               "float32 float32 "
               "float32 [batch 64*96 1 64*96] [convolved 96*1 -95..95 96*1@0 period 96 grid 96] | fft 1 96 "
               "pass real 1 4 "
               "1 3 1 8 whole 5 1 1 1 threads 96 2 end\n");
    CHECK(importTuning(old) == 1);
    const PlanInfo info = Convolution(Device::open("reference"), spec).info();
    CHECK(info.isTuned());
    CHECK(info.describe().find("4 (real) x 3 x 8\n  13 work-groups of 96 threads") != std::string::npos);
}

} // namespace gpuconv::test
