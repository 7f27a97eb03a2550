#include "support/ml/linear.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"

namespace iosage::ml {
namespace {

/// Solves a symmetric, positive definite system by Cholesky's method, from its lower triangle.
std::vector<double> solve(std::vector<double> matrix, std::vector<double> right) {
    const std::size_t size = right.size();
    const auto at = [&](std::size_t row, std::size_t column) -> double& { return matrix[row * size + column]; };
    for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            for (std::size_t k = 0; k < column; ++k) {
                at(row, column) -= at(row, k) * at(column, k);
            }
            at(row, column) =
                row == column ? std::sqrt(std::max(at(row, row), 1e-12)) : at(row, column) / at(column, column);
            right[row] -= column < row ? at(row, column) * right[column] : 0;
        }
        right[row] /= at(row, row);
    }
    for (std::size_t row = size; row-- > 0;) {
        for (std::size_t below = row + 1; below < size; ++below) {
            right[row] -= at(below, row) * right[below];
        }
        right[row] /= at(row, row);
    }
    return right;
}

std::span<const float> row_of(const TrainingSet& data, std::size_t row) {
    return std::span(data.values).subspan(row * data.columns, data.columns);
}

} // namespace

HuberRegression::HuberRegression(const TrainingSet& data) : means_(data.columns) {
    const std::size_t rows = data.labels.size();
    for (std::size_t at = 0; at < data.values.size(); ++at) {
        means_[at % data.columns] += data.values[at] / static_cast<double>(rows);
    }
    // Least squares, again and again, with less weight on the rows that it has missed by far.
    constexpr int rounds = 6;
    std::vector<double> weights(rows, 1);
    std::vector<double> misses(rows);
    for (int round = 0; round < rounds; ++round) {
        fit(data, weights);
        for (std::size_t row = 0; row < rows; ++row) {
            misses[row] = std::abs(data.labels[row] - predict(row_of(data, row)));
        }
        // 1.345 standard deviations, of which the median miss is 0.6745.
        const double bound = std::max(2 * median(misses).value_or(0), 1e-6);
        std::ranges::transform(misses, weights.begin(), [&](double miss) { return miss <= bound ? 1 : bound / miss; });
    }
}

void HuberRegression::fit(const TrainingSet& data, std::span<const double> weights) {
    const std::size_t size = data.columns + 1;
    std::vector<double> matrix(size * size);
    std::vector<double> right(size);
    std::vector<double> centred(size, 1);
    for (std::size_t row = 0; row < weights.size(); ++row) {
        std::ranges::transform(row_of(data, row), means_, centred.begin(), std::minus());
        for (std::size_t a = 0; a < size; ++a) {
            const double weighted = weights[row] * centred[a];
            right[a] += weighted * data.labels[row];
            for (std::size_t b = 0; b <= a && weighted != 0; ++b) {
                matrix[a * size + b] += weighted * centred[b];
            }
        }
    }
    // Many features are constant, or sums of others.
    constexpr double ridge = 1e-3;
    for (std::size_t a = 0; a < data.columns; ++a) {
        matrix[a * size + a] += ridge;
    }
    coefficients_ = solve(std::move(matrix), std::move(right));
}

double HuberRegression::predict(std::span<const float> features) const {
    double sum = coefficients_.back();
    for (std::size_t column = 0; column < means_.size(); ++column) {
        sum += coefficients_[column] * (features[column] - means_[column]);
    }
    return sum;
}

} // namespace iosage::ml
