#include "support/fixtures.hpp"
#include "support/test_device.hpp"

#include <gpuconv/interop/eigen.hpp>

#include <unsupported/Eigen/CXX11/Tensor>

namespace gpuconv::test {
namespace {

using Complex = std::complex<double>;
using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// How far `y` is from the sum that starts at the origin (top, left), at its worst.
template <class X, class H, class Y>
double errorOfSum(const X& x, const H& h, const Y& y, Eigen::Index top = 0, Eigen::Index left = 0) {
    double worst = 0;
    for (Eigen::Index i = 0; i < y.size(); ++i) {
        const Eigen::Index row = i / y.cols();
        const Eigen::Index column = i % y.cols();
        Complex sum = 0;
        for (Eigen::Index j = 0; j < h.size(); ++j) {
            const Eigen::Index r = row + top - j / h.cols();
            const Eigen::Index c = column + left - j % h.cols();
            if (r >= 0 && r < x.rows() && c >= 0 && c < x.cols()) {
                sum += Complex(x(r, c)) * Complex(h(j / h.cols(), j % h.cols()));
            }
        }
        const double error = std::abs(sum - Complex(y(row, column)));
        worst = error <= worst ? worst : error;
    }
    return worst;
}

static_assert(!eigen::Operand<decltype(Eigen::MatrixXf() + Eigen::MatrixXf())>);
static_assert(std::is_same_v<decltype(eigen::view(std::declval<const Eigen::MatrixXf&>())), ConstView>);

} // namespace

TEST_CASE("Matrices, arrays and vectors convolve in either storage order", "[eigen]") {
    const Eigen::MatrixXf x = Eigen::MatrixXf::Random(7, 11);
    const RowMajor h = RowMajor::Random(3, 4);
    const Eigen::MatrixXf full = eigen::convolve(x, h);
    CHECK((full.rows() == 9 && full.cols() == 14));
    CHECK(errorOfSum(x, h, full) < 1e-5);

    RowMajor same(11, 7);
    eigen::convolve(x.transpose(), h, same, Mode::Same);
    CHECK(errorOfSum(x.transpose(), h, same, 1, 1) < 1e-5);

    const Eigen::ArrayXXd samples = Eigen::ArrayXXd::Random(9, 2);
    const Eigen::VectorXcd taps = Eigen::VectorXcd::Random(4);
    const Eigen::ArrayXXcd columns = eigen::convolve(samples, taps, Mode::Valid);
    CHECK((columns.rows() == 6 && columns.cols() == 2));
    CHECK(errorOfSum(samples, taps, columns, 3) < 1e-13);
}

TEST_CASE("Blocks and maps are used where they lie", "[eigen]") {
    Eigen::MatrixXf all = Eigen::MatrixXf::Random(12, 10);
    const Eigen::MatrixXf before = all;
    const Eigen::VectorXf memory = Eigen::VectorXf::Random(30);
    using Skips = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const Eigen::Map<const Eigen::MatrixXf, 0, Skips> h(memory.data() + 4, 3, 2, Skips(9, -2));

    eigen::convolve(all.block(1, 2, 4, 6), h, all.block(6, 1, 4, 6), Mode::Causal);
    CHECK(errorOfSum(before.block(1, 2, 4, 6), h, all.block(6, 1, 4, 6)) < 1e-5);
    all.block(6, 1, 4, 6) = before.block(6, 1, 4, 6);
    CHECK(all == before);

    eigen::convolve(before.row(3), before.row(5).head(3), all.row(0), Mode::Causal);
    CHECK(errorOfSum(before.row(3), before.row(5).head(3), all.row(0)) < 1e-5);
}

TEST_CASE("Tensors keep their axes, whatever their storage order", "[eigen]") {
    Eigen::Tensor<double, 3> x(2, 5, 6);
    x.setRandom();
    const Eigen::MatrixXd h = Eigen::MatrixXd::Random(2, 3);
    std::vector<double> memory(2 * 6 * 8);
    Eigen::TensorMap<Eigen::Tensor<double, 3, Eigen::RowMajor>> y(memory.data(), 2, 6, 8);
    eigen::convolve(x, Eigen::TensorMap<const Eigen::Tensor<double, 2>>(h.data(), 2, 3), y,
                    [](ConvolutionSpec& spec) { spec.scale(-1); });

    for (int item = 0; item < 2; ++item) {
        const auto samples =
            Eigen::MatrixXd::NullaryExpr(5, 6, [&](Eigen::Index r, Eigen::Index c) { return x(item, r, c); });
        const auto results = Eigen::MatrixXd::NullaryExpr(
            6, 8, [&](Eigen::Index r, Eigen::Index c) { return -y(item, r, c); });
        CHECK(errorOfSum(samples, h, results) < 1e-13);
    }
}

TEST_CASE("A plan takes the layouts that it was made for, and no others", "[eigen]") {
    Eigen::MatrixXf x(6, 6);
    const Eigen::Matrix3f h = Eigen::Matrix3f::Random();
    Eigen::MatrixXf y(6, 6);
    eigen::Convolution conv(testDevice(), x, h, y, Mode::Same);
    x.setRandom();
    conv.setKernel(h).apply(x, y);
    CHECK(errorOfSum(x, h, y, 1, 1) < 1e-5);

    checkFails([&] { conv.apply(x.transpose(), y); }, invalid,
               "the input is float32 [6, 6] with strides [6, 1]");
    checkFails([&] { conv.apply(x, y.topRows(5)); }, invalid, "the output is float32 [5, 6]");
    checkFails([&] { eigen::convolve(x, h, y); }, invalid,
               "the output has shape [6, 6], but the result [8, 8]");
    checkFails([&] { eigen::convolve(x, h, x, Mode::Same); }, invalid, "inPlace");
}

} // namespace gpuconv::test
