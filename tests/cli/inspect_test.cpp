#include "cli/scratch.hpp"
#include "support/catch.hpp"

namespace gpuconv::cli::test {
namespace {

/// The variables that hide every GPU and every OpenCL and Vulkan driver. The current folder is empty.
constexpr std::string_view noDevices =
    R"(CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS="$PWD" VK_DRIVER_FILES="$PWD" GPUCONV_DEVICE=)";

std::string outputOf(std::string_view arguments, std::string_view prefix = "") {
    const Outcome outcome = run(arguments, prefix);
    CAPTURE(arguments, outcome.err);
    REQUIRE(outcome.succeeded);
    CHECK(outcome.err.empty());
    return outcome.out;
}

void checkCommandRefused(std::string_view arguments, std::string_view cause) {
    const Outcome outcome = run(arguments);
    CAPTURE(arguments, outcome.err);
    CHECK(!outcome.succeeded);
    CHECK(outcome.out.empty());
    CHECK(contains(outcome.err, cause));
}

} // namespace

TEST_CASE_METHOD(Scratch, "devices lists limits, and says why a back end is missing", "[command]") {
    const std::string list = outputOf("devices", std::string(noDevices) + " GPUCONV_LIMITS=shared=1234");
    CAPTURE(list);
    CHECK(contains(list, "cuda  not available: "));
    CHECK(contains(list, "vulkan  not available: "));
    CHECK(contains(list, "opencl  not available: "));
    CHECK(contains(list, "1234 bytes a work-group"));
    CHECK(contains(list, "default: reference"));
}

TEST_CASE_METHOD(Scratch, "the interpreter is announced only when nobody asked for it", "[command]") {
    const Outcome outcome = run("plan 64 5", noDevices);
    CHECK(outcome.succeeded);
    CHECK(contains(outcome.err, "reference interpreter"));

    CHECK(contains(outputOf("plan 64 5 --device reference", noDevices), "launches: 1\n"));
    CHECK(contains(outputOf("plan 64 5", "GPUCONV_DEVICE=reference"), "launches: 1\n"));
}

TEST_CASE_METHOD(Scratch, "plan shows the passes and the source for an absent device", "[command]") {
    const std::string passes = outputOf("plan 8x1000 31 --target sm_90 --only passes", noDevices);
    const std::string source = outputOf("plan 8,1000 31 --target sm_90 --only source", noDevices);
    CHECK(contains(passes, "launches: 1\n"));
    CHECK(contains(source, "__global__"));
    CHECK(outputOf("plan 8x1000 31 --target sm_90", noDevices) == passes + "\n" + source);
    CHECK(contains(outputOf("plan 8x1000 31 --target opencl", noDevices), "__kernel"));
    CHECK(contains(outputOf("plan 8x1000 31 --target vulkan", noDevices), "#version 450"));
}

TEST_CASE_METHOD(Scratch, "plan takes the problem from its flags", "[command]") {
    CHECK(contains(outputOf("plan 1048576 1048576 --mode circular --target sm_90"), "launches: 3\n"));
    CHECK(!contains(outputOf("plan 64 5 --target sm_90 --only source"), "double"));
    CHECK(contains(outputOf("plan 64 5 --type complex-float64 --target sm_90 --only source"), "double"));
    CHECK(contains(outputOf("plan 64 5 --kernel-type float64 --target sm_90 --only source"), "double"));
    CHECK(contains(outputOf("plan 64 5 --mode same --in-place --target sm_90"), "launches: 1\n"));

    checkCommandRefused("plan 64 5 --in-place --target sm_90", "place");
    checkCommandRefused("plan 4x64 3x5 --axes 1 --target sm_90", "broadcast");
    checkCommandRefused("plan 64x 5", "not a shape");
    checkCommandRefused("plan 64 0", "not a shape");
    checkCommandRefused("plan 64 5 --type half", "float32, float64");
    checkCommandRefused("plan 64 5 --target abacus", "sm_90");
    checkCommandRefused("plan 64 5 --target sm_90 --device reference", "excludes");
}

TEST_CASE_METHOD(Scratch, "plan takes the kind of kernel from its flags", "[command]") {
    const std::string plan = "plan --target sm_90 ";
    CHECK(contains(outputOf(plan + "1048576 33 --method fft"), "launches: 3\n"));
    CHECK(contains(outputOf(plan + "1048576 33 --method overlap-save"), "overlap-save"));
    CHECK(contains(outputOf(plan + "1048576 33 --method direct"), "direct"));

    const std::string plain = outputOf(plan + "3x64 6x5 --matrix symmetric");
    CHECK(outputOf(plan + "3x64 6x5 --matrix symmetric --boundary zero") == plain);
    CHECK(outputOf(plan + "3x64 6x5 --matrix symmetric --boundary mirror") != plain);
    CHECK(outputOf(plan + "3x64 6x5 --matrix symmetric --correlate") != plain);
    checkCommandRefused(plan + "3x64 5x9 --matrix symmetric", "[6, 9]");
    checkCommandRefused(plan + "3x64 2x4x9 --matrix full", "[2, 3, 9]");
}

TEST_CASE_METHOD(Scratch, "check sweeps a device and shows its progress", "[command]") {
    const Outcome outcome = run("check --device reference --seconds 1");
    CAPTURE(outcome.out, outcome.err);
    CHECK(outcome.succeeded);
    CHECK(contains(outcome.out, "cases passed on reference:0"));
    CHECK(contains(outcome.err, "%"));

    CHECK(contains(outputOf("check --device reference --case 3"), "1 of 1 cases passed"));
    const Outcome small = run("check --device reference --seconds 1", "GPUCONV_LIMITS=fp64=0,int64=0");
    CHECK(small.succeeded);
    CHECK(contains(small.out, "double was skipped"));
    checkCommandRefused("check --seconds 0", "--seconds");
    checkCommandRefused("check --device abacus", "names no device");
}

TEST_CASE_METHOD(Scratch, "check prints a command that repeats each failure", "[command]") {
    const std::string noMemory = "GPUCONV_LIMITS='memory=1'";
    const Outcome outcome = run("check --device reference", noMemory);
    CAPTURE(outcome.out, outcome.err);
    CHECK(!outcome.succeeded);
    CHECK(contains(outcome.out, noMemory + " gpuconv check --device reference:0 --case 2\n"));

    const Outcome again = run("check --device reference:0 --case 2", noMemory);
    CHECK(!again.succeeded);
    CHECK(again.out.starts_with("case 2 failed: "));
    CHECK(contains(outcome.out, again.out));
}

TEST_CASE_METHOD(Scratch, "help and version", "[command]") {
    CHECK(contains(outputOf("--help"), "convolve"));
    CHECK(contains(outputOf("plan --help"), "sm_90"));
    CHECK(outputOf("--version").starts_with("gpuconv "));
    checkCommandRefused("", "convolve");
    checkCommandRefused("convolute", "convolute");
}

TEST_CASE_METHOD(Scratch, "tune keeps a plan, which plan then uses, and moves it between files",
                 "[command]") {
    const std::string problem = " 4x48 48 --mode circular";
    const Outcome tuned =
        run("tune --seconds 0.01 --memory 1MiB --export out.txt" + problem, "GPUCONV_TUNING=a.txt");
    CAPTURE(tuned.err);
    CHECK(contains(tuned.out, "% more than the best"));
    CHECK(contains(tuned.out, "Exported 1 plan to out.txt"));
    CHECK(contains(tuned.err, "100%"));
    CHECK(contains(outputOf("tune" + problem, "GPUCONV_TUNING=a.txt"), "--again"));

    CHECK_FALSE(contains(outputOf("plan" + problem, "GPUCONV_TUNING=b.txt"), "tuned:"));
    CHECK(contains(outputOf("tune --import out.txt", "GPUCONV_TUNING=b.txt"), "Imported 1 plan"));
    CHECK(contains(outputOf("plan" + problem, "GPUCONV_TUNING=b.txt"), "tuned:"));

    save("notes.txt", "milk\n");
    CHECK(contains(run("tune" + problem, "GPUCONV_TUNING=notes.txt").err, "notes.txt is not a tuning file"));
    CHECK(contains(run("tune --export notes.txt", "GPUCONV_TUNING=a.txt").err,
                   "notes.txt is not a tuning file"));
    CHECK(load("notes.txt") == "milk\n");
    CHECK(contains(run("tune", "GPUCONV_TUNING=a.txt").err, "needs the shapes"));
    checkCommandRefused("tune" + problem, "GPUCONV_TUNING");
}

} // namespace gpuconv::cli::test
