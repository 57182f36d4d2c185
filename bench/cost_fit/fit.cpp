#include "fit.hpp"

#include <Eigen/Cholesky>
#include <bit>

namespace gpuconv::cost_fit {
namespace {

/// Changing a constant by a factor of e counts as much as an estimate that is off by this part.
constexpr double pullTowardsStart = 0.5;

/// The planner only compares schedules of one problem, so most of an error that they all share is forgiven.
constexpr double forgivenPart = 0.7;

/// The time that the planner's choice loses counts as much as an estimate that is off by this multiple of it.
constexpr double weightOfLoss = 8;

/// That choice is smoothed, so that it has a slope: estimates this close to the least share in it.
constexpr double nearTie = 0.015;

/// The unknowns are the logarithms of factors on the library's constants, which keeps the constants positive.
fusion::CostConstants constantsAt(const Eigen::VectorXd& logFactors, ConstantRange range,
                                  std::span<const Contest> contests) {
    auto values = std::bit_cast<ConstantList>(libraryCostsOf(contests));
    for (Eigen::Index c = 0; c < logFactors.size(); ++c) {
        values[range.first + c] *= std::exp(logFactors[c]);
    }
    return std::bit_cast<fusion::CostConstants>(values);
}

/// Appends a residual for each schedule of a problem, and one for the time that the planner's choice loses.
void addResiduals(std::vector<double>& residuals, const Contest& contest,
                  const fusion::CostConstants& constants) {
    Eigen::ArrayXd measured(contest.size());
    Eigen::ArrayXd estimated(contest.size());
    for (Eigen::Index i = 0; i < measured.size(); ++i) {
        measured[i] = std::log(contest[i].measuredCycles());
        estimated[i] = std::log(contest[i].estimatedCycles(constants));
    }
    const Eigen::ArrayXd losses = measured - measured.minCoeff();
    const Eigen::ArrayXd errors = estimated - measured;

    // The slower a schedule is, the less its error matters.
    const Eigen::ArrayXd weights = (-losses).exp();
    const double shared = (weights * errors).sum() / weights.sum();
    for (const double residual : Eigen::ArrayXd(weights * (errors - forgivenPart * shared))) {
        residuals.push_back(residual);
    }

    const Eigen::ArrayXd chances = ((estimated.minCoeff() - estimated) / nearTie).exp();
    residuals.push_back(weightOfLoss * (chances * losses).sum() / chances.sum());
}

/// Those of each problem, and then one for each constant.
Eigen::VectorXd residualsAt(const Eigen::VectorXd& logFactors, ConstantRange range,
                            std::span<const Contest> contests) {
    const fusion::CostConstants constants = constantsAt(logFactors, range, contests);
    std::vector<double> residuals;
    for (const Contest& contest : contests) {
        addResiduals(residuals, contest, constants);
    }
    for (const double logFactor : logFactors) {
        residuals.push_back(pullTowardsStart * logFactor);
    }
    return Eigen::VectorXd::Map(residuals.data(), std::ssize(residuals));
}

} // namespace

fusion::CostConstants fitConstants(std::span<const Contest> contests, ConstantRange range, int iterations) {
    constexpr double nudge = 1e-3;
    const Eigen::Index count = range.count;
    Eigen::VectorXd logFactors = Eigen::VectorXd::Zero(count);
    Eigen::VectorXd residuals = residualsAt(logFactors, range, contests);
    double damping = 1;

    for (int iteration = 0; iteration < iterations; ++iteration) {
        Eigen::MatrixXd slopes(residuals.size(), count);
        for (Eigen::Index c = 0; c < count; ++c) {
            slopes.col(c) =
                (residualsAt(logFactors + nudge * Eigen::VectorXd::Unit(count, c), range, contests) -
                 residuals) /
                nudge;
        }
        const Eigen::MatrixXd curvature =
            slopes.transpose() * slopes + damping * Eigen::MatrixXd::Identity(count, count);
        const Eigen::VectorXd trial = logFactors - curvature.llt().solve(slopes.transpose() * residuals);
        if (const Eigen::VectorXd left = residualsAt(trial, range, contests);
            left.norm() < residuals.norm()) {
            logFactors = trial;
            residuals = left;
            damping /= 3;
        } else {
            damping *= 10;
        }
    }
    return constantsAt(logFactors, range, contests);
}

} // namespace gpuconv::cost_fit
