// The problems in the tuning file beside this one, which release 1.0 measured on the reference device. Each
// must still get its stored plan, and the same result as from an estimated one. With the argument "measure",
// this program adds them to the file that GPUCONV_TUNING names.

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <iostream>
#include <string_view>
#include <variant>

namespace gc = gpuconv;

namespace {

using gc::Mode;
using gc::Type;
using Spec = std::variant<gc::ConvolutionSpec, gc::FftSpec>;

struct Problem {
    const char* name;
    Type input;
    const char* limits; ///< Low ones give several passes.
    Spec spec;
};

std::vector<Problem> problems() {
    using Conv = gc::ConvolutionSpec;
    constexpr Type real = Type::Float32;
    constexpr Type complex = Type::ComplexFloat32;
    const char* const tiny = "shared=1024,threads=32";
    const auto everyThird = [](const gc::Sample& s) {
        return gc::select(s.index(-1) % 3 == 0, s.value(), 0);
    };
    return {
        {"full", real, "", Conv(real, {6, 301}, {77})},
        {"in segments", real, "", Conv(real, {5000}, {19}).method(gc::Method::OverlapSave)},
        {"direct", real, "", Conv(real, {30, 40}, {3, 2}).mode(Mode::Valid).method(gc::Method::Direct)},
        {"in passes", complex, tiny, Conv(complex, {3, 2048}, {2048}).mode(Mode::Circular)},
        {"reflected", Type::UInt8, "",
         Conv(Type::UInt8, {40, 50}, {7, 9})
             .outputType(real)
             .mode(Mode::Same)
             .boundary(gc::Boundary::Reflect)},
        {"prime period", Type::Float64, "",
         Conv(Type::Float64, {4, 101}, {101}).mode(Mode::Circular).correlate()},
        {"volume", real, tiny, Conv(real, {10, 12, 14}, {10, 12, 14}).mode(Mode::Causal)},
        {"bank", real, "", Conv(real, {200}, {9, 50}).axes({-1}).mode(Mode::Same)},
        {"matrix", real, "",
         Conv(real, {3, 16, 16}, {6, 31, 31}).matrix(gc::Matrix::Symmetric).mode(Mode::Same)},
        {"operations", real, "",
         Conv(real, {8, 120}, {120})
             .mode(Mode::Circular)
             .onLoad(everyThird)
             .onSpectrum(gc::ops::gaussian(2.0))},
        {"transform", real, tiny, gc::FftSpec(real, {48, 60})},
        {"inverse", complex, "", gc::FftSpec(complex, {5, 360}).axes({-1}).inverse()},
        {"chirp", complex, "", gc::FftSpec(complex, {3, 211}).axes({-1})},
        {"cosines", real, "", gc::FftSpec(real, {24, 32}).basis(gc::Basis::Cosine2)},
    };
}

/// Enough numbers for any array here, in the words of a type.
class Numbers {
public:
    explicit Numbers(Type type) : type_(type) {
        for (std::size_t i = 0; i < doubles_.size(); ++i) {
            doubles_[i] = std::sin(0.1 * static_cast<double>(i * i));
            floats_[i] = static_cast<float>(doubles_[i]);
        }
    }

    /// Bytes take the bits of the floats.
    gc::View view() {
        return (type_ == Type::Float64 ? gc::View(doubles_) : gc::View(floats_)).subview(0).as(type_);
    }

    double operator[](std::size_t i) const { return type_ == Type::Float64 ? doubles_[i] : floats_[i]; }

    static constexpr std::size_t count = 16384;

private:
    Type type_;
    std::vector<double> doubles_ = std::vector<double>(count);
    std::vector<float> floats_ = std::vector<float>(count);
};

struct Result {
    bool isTuned = false;
    Numbers output;
};

Result resultOf(const gc::Device& device, const gc::ConvolutionSpec& spec, Type input) {
    gc::Convolution plan(device, spec);
    Result result{plan.info().isTuned(), Numbers(spec.outputType())};
    plan.setKernel(Numbers(input).view()).apply(Numbers(input).view(), result.output.view());
    return result;
}

Result resultOf(const gc::Device& device, const gc::FftSpec& spec, Type input) {
    const gc::Fft plan(device, spec);
    Result result{plan.info().isTuned(), Numbers(spec.outputType())};
    plan.apply(Numbers(input).view(), result.output.view());
    return result;
}

template <class AnySpec>
bool check(const Problem& problem, AnySpec spec, bool measures) {
    if (measures) {
        spec.effort(gc::Effort::Measure, gc::TuningOptions().seconds(1.5));
    }
    const gc::Device device = gc::Device::open("reference").withLimits(problem.limits);
    const Result tuned = resultOf(device, spec, problem.input);

    // The file has no plan for other limits.
    const Result estimated =
        resultOf(device.withLimits("threads=31"), spec.effort(gc::Effort::Estimate), problem.input);
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < Numbers::count; ++i) {
        error += std::pow(tuned.output[i] - estimated.output[i], 2);
        size += std::pow(estimated.output[i], 2);
    }
    const bool isRight = tuned.isTuned && !estimated.isTuned && error <= 4e-12 * size;
    std::cout << problem.name << (isRight ? ": right\n" : tuned.isTuned ? ": WRONG\n" : ": NOT TUNED\n");
    return isRight;
}

} // namespace

int main(int argc, char** argv) try {
    const bool measures = argc > 1 && std::string_view(argv[1]) == "measure";
    bool areRight = true;
    for (const Problem& problem : problems()) {
        areRight &=
            std::visit([&](const auto& spec) { return check(problem, spec, measures); }, problem.spec);
    }
    return areRight ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
