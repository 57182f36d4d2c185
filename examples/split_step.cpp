// Light in a fibre and in free space. The kernels are formulas, so the plans have no taps.

#include <gpuconv/gpuconv.hpp>

#include <cmath>
#include <complex>
#include <iostream>
#include <numbers>
#include <string_view>
#include <vector>

namespace gc = gpuconv;

namespace {

using Complex = std::complex<float>;
using std::numbers::pi;

bool report(std::string_view what, double found, double known, double tolerance) {
    const bool right = std::abs(found - known) < tolerance;
    std::cout << what << ": " << found << (right ? ", right\n" : ", WRONG\n");
    return right;
}

/// i u_z + u_tt / 2 + |u|^2 u = 0. From sech t the pulse keeps its shape. From 2 sech t it narrows to twice
/// its height at z = pi / 4, and has its first shape again at pi / 2.
bool solitons(const gc::Device& device) {
    constexpr int n = 1024;
    constexpr int steps = 1000;
    constexpr double dt = 40.0 / n;
    constexpr double dz = pi / 2 / steps;

    // A whole Strang step: half of the Kerr effect, the dispersion, and the other half.
    const auto kerr = [](const gc::Sample& s) {
        return s.value() * gc::polar(1, gc::norm(s.value()) * (dz / 2));
    };
    const auto dispersion = [](const gc::Bin& b) {
        const gc::Expr omega = 2 * pi / dt * b.frequency(-1);
        return b.value() * gc::polar(1, -dz / 2 * omega * omega);
    };
    const gc::Convolution step(device, gc::ConvolutionSpec(gc::Type::ComplexFloat32, {2, n})
                                           .axes({-1})
                                           .mode(gc::Mode::Circular)
                                           .onLoad(kerr)
                                           .onSpectrum(dispersion)
                                           .onStore(kerr)
                                           .inPlace());

    std::vector<Complex> first(2 * n);
    for (int i = 0; i < n; ++i) {
        first[i] = static_cast<float>(1 / std::cosh(-20 + i * dt));
        first[n + i] = 2.0F * first[i];
    }

    gc::Buffer pulses(device, first);
    const auto advance = [&](int count) {
        for (int i = 0; i < count; ++i) {
            step.apply(pulses, pulses);
        }
        return pulses.read<Complex>();
    };
    const std::vector<Complex> halfway = advance(steps / 2);
    const std::vector<Complex> last = advance(steps / 2);

    const auto change = [&](int pulse) {
        double sum = 0;
        for (int i = pulse * n; i < (pulse + 1) * n; ++i) {
            sum += std::pow(std::abs(last[i]) - std::abs(first[i]), 2) * dt;
        }
        return std::sqrt(sum);
    };
    bool right = report("Change in the shape of sech t", change(0), 0, 1e-3);
    right &= report("Peak of 2 sech t at pi / 4", std::abs(halfway[n + n / 2]), 4, 5e-3);
    right &= report("Change in its shape at pi / 2", change(1), 0, 2e-3);
    return right;
}

/// At its Rayleigh range a Gaussian beam is wider by sqrt 2, and on its axis it has half the intensity and
/// lags a plane wave by pi / 4.
bool gaussianBeam(const gc::Device& device) {
    constexpr int n = 32;
    constexpr double pitch = 80e-6;
    constexpr double waist = 0.2e-3;
    constexpr double k = 2 * pi / 632.8e-9;
    constexpr double range = k * waist * waist / 2;

    // The phase is two million radians, so it alone is computed in double.
    const auto diffraction = [](const gc::Bin& b) {
        const gc::Expr ky = 2 * pi / pitch * b.frequency(0, gc::Type::Float64);
        const gc::Expr kx = 2 * pi / pitch * b.frequency(1, gc::Type::Float64);
        const gc::Expr phase = b.parameter("z", gc::Type::Float64) * gc::sqrt(k * k - kx * kx - ky * ky);
        return b.value() * gc::cast(gc::polar(1, phase), gc::Type::Float32);
    };
    const gc::Convolution propagate(device, gc::ConvolutionSpec(gc::Type::ComplexFloat32, {n, n})
                                                .mode(gc::Mode::Circular)
                                                .onSpectrum(diffraction));

    const auto radius = [](int i) { // In waists.
        const int x = i % n - n / 2;
        const int y = i / n - n / 2;
        return std::hypot(x, y) * pitch / waist;
    };
    std::vector<Complex> atWaist(n * n);
    for (int i = 0; i < n * n; ++i) {
        atWaist[i] = static_cast<float>(std::exp(-radius(i) * radius(i)));
    }
    std::vector<Complex> field(n * n);
    propagate.apply(atWaist, field, gc::ApplyOptions().parameter("z", range));

    double power = 0;
    double moment = 0;
    for (int i = 0; i < n * n; ++i) {
        power += std::norm(field[i]);
        moment += std::norm(field[i]) * radius(i) * radius(i);
    }
    const std::complex<double> onAxis = field[n / 2 * n + n / 2];
    bool right = report("Growth of the beam", std::sqrt(2 * moment / power), std::numbers::sqrt2, 1e-4);
    right &= report("Intensity on its axis", std::norm(onAxis), 0.5, 1e-4);
    right &= report("Lag on its axis", std::arg(std::polar(1.0, k * range) / onAxis), pi / 4, 1e-4);
    return right;
}

} // namespace

int main() try {
    const gc::Device device = gc::Device::open();

    const bool fibre = solitons(device);
    if (!device.info().limits.float64) {
        std::cout << "The beam is skipped: it needs fp64\n";
        return fibre ? 0 : 1;
    }
    return gaussianBeam(device) && fibre ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
