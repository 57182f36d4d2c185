#pragma once

#include <cmath>
#include <vector>

namespace demag {

struct Vector {
    float x = 0;
    float y = 0;
    float z = 0;
};

/// One vector for each cell. Neighbours along x are adjacent, and z changes slowest.
using Field = std::vector<Vector>;

inline Vector operator+(Vector a, Vector b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

inline Vector operator-(Vector a, Vector b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

inline Vector operator*(double factor, Vector a) {
    const auto f = static_cast<float>(factor);
    return {f * a.x, f * a.y, f * a.z};
}

inline double dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

inline Vector cross(Vector a, Vector b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

inline double length(Vector a) {
    return std::sqrt(dot(a, a));
}

inline Vector unit(Vector a) {
    return 1 / length(a) * a;
}

inline Vector mean(const Field& field) {
    double x = 0;
    double y = 0;
    double z = 0;
    for (const Vector& v : field) {
        x += v.x;
        y += v.y;
        z += v.z;
    }
    const auto cells = static_cast<double>(field.size());
    return {static_cast<float>(x / cells), static_cast<float>(y / cells), static_cast<float>(z / cells)};
}

} // namespace demag
