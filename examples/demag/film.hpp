// The Landau-Lifshitz-Gilbert equation for a film of permalloy, one cell thick. m is the magnetisation and h
// the field, both in units of Ms; all else is in SI units.

#pragma once

#include "newell.hpp"
#include "vector.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

namespace demag {

constexpr double mu0 = 4e-7 * std::numbers::pi;
constexpr double saturation = 8e5;
constexpr double stiffness = 1.3e-11;
constexpr double damping = 0.02;
constexpr double gyromagneticRatio = 2.211e5;

struct Film {
    Mesh mesh;
    std::function<Field(const Field&)> strayField;
    Field m;
    Vector appliedTesla = {};

    /// Descends to the nearest minimum of the energy, with the step lengths of Barzilai and Borwein.
    void relax() {
        Field downhill = descent();
        double step = 0.01;
        for (int iteration = 0; iteration < 2000; ++iteration) {
            m = moved(step, downhill);
            const Field before = std::exchange(downhill, descent());
            if (std::ranges::all_of(downhill, [](Vector v) { return length(v) < 1e-5; })) {
                return;
            }

            double along = 0;
            double squared = 0;
            for (int i = 0; i < mesh.cells(); ++i) {
                const Vector change = before[i] - downhill[i];
                along += dot(before[i], change);
                squared += dot(change, change);
            }
            step *= std::abs(along) / squared;
        }
        throw std::runtime_error("the film does not relax");
    }

    /// One step of the classical Runge-Kutta method.
    void advance(double seconds) {
        const Field k1 = rate(m);
        const Field k2 = rate(moved(seconds / 2, k1));
        const Field k3 = rate(moved(seconds / 2, k2));
        const Field k4 = rate(moved(seconds, k3));
        for (int i = 0; i < mesh.cells(); ++i) {
            m[i] = unit(m[i] + seconds / 6 * (k1[i] + 2 * (k2[i] + k3[i]) + k4[i]));
        }
    }

private:
    /// m x h, where h is the sum of the stray, exchange and applied fields. The edges are free.
    Field torque(const Field& state) const {
        constexpr double exchange = 2 * stiffness / (mu0 * saturation * saturation);
        const Vector applied = 1 / (mu0 * saturation) * appliedTesla;
        const auto at = [&](int x, int y) {
            return state[std::clamp(y, 0, mesh.ny - 1) * mesh.nx + std::clamp(x, 0, mesh.nx - 1)];
        };

        Field field = strayField(state);
        for (int y = 0; y < mesh.ny; ++y) {
            for (int x = 0; x < mesh.nx; ++x) {
                const Vector here = at(x, y);
                const Vector alongX =
                    exchange / (mesh.dx * mesh.dx) * (at(x - 1, y) + at(x + 1, y) - 2 * here);
                const Vector alongY =
                    exchange / (mesh.dy * mesh.dy) * (at(x, y - 1) + at(x, y + 1) - 2 * here);
                Vector& h = field[y * mesh.nx + x];
                h = cross(here, h + alongX + alongY + applied);
            }
        }
        return field;
    }

    /// The part of h that is perpendicular to m.
    Field descent() const {
        Field field = torque(m);
        std::ranges::transform(field, m, field.begin(), cross);
        return field;
    }

    /// dm/dt
    Field rate(const Field& state) const {
        constexpr double factor = -gyromagneticRatio * saturation / (1 + damping * damping);
        Field field = torque(state);
        for (int i = 0; i < mesh.cells(); ++i) {
            field[i] = factor * (field[i] + damping * cross(state[i], field[i]));
        }
        return field;
    }

    Field moved(double step, Field direction) const {
        for (int i = 0; i < mesh.cells(); ++i) {
            direction[i] = unit(m[i] + step * direction[i]);
        }
        return direction;
    }
};

} // namespace demag
