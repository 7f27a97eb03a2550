#pragma once

#include "fleet/clustering.h"
#include "support/ml/forest.h"

namespace iosage::fleet {

/// Fewer jobs get no model.
inline constexpr std::size_t least_modelled_jobs = 30;

/// By what factor predictions miss, either way: 1 is exact.
struct Errors {
    std::size_t jobs = 0;
    /// The 5th, 25th, 50th, 75th and 95th percentile.
    std::array<double, 5> percentiles{};

    [[nodiscard]] double median() const { return percentiles[2]; }
};

/// Boosted trees that predict a job's `speed`, with XGBoost's defaults.
class SpeedModel {
public:
    /// The table must outlive it.
    SpeedModel(const JobTable& table, const Rows& training);

    [[nodiscard]] double predict(std::uint32_t row) const;
    [[nodiscard]] Errors errors_on(const Rows& rows) const;
    /// SHAP values, one for each of the table's features. They add up to the prediction less a constant.
    [[nodiscard]] std::vector<double> explain(std::uint32_t row) const;

private:
    const JobTable* table_;
    double mean_ = 0;
    ml::Forest forest_;
};

/// How far jobs with identical features differ in speed, which no model can do better than.
struct NoiseFloor {
    std::size_t sets = 0;
    /// Of predicting each such job by the others of its set.
    Errors errors;
};

NoiseFloor noise_floor(const JobTable& table, const Rows& rows);

struct TrainTestSplit {
    Rows training;
    Rows test;
};

/// A fifth for testing. A job falls on the same side whichever others it is among, so all models can be compared.
TrainTestSplit divide_at_random(const JobTable& table, const Rows& rows, std::uint64_t seed);

/// What a feature does to a model's predictions.
struct Effect {
    std::size_t feature = 0;
    /// The mean size of its SHAP values, in log10 of the throughput.
    double magnitude = 0;
    /// Its mean in the tenth of the jobs where it is lowest, and where it is highest.
    double low = 0;
    double high = 0;
    /// The throughput at `high` over that at `low`, by its SHAP values.
    double factor = 1;
    /// The held-out jobs' speeds follow its SHAP values more closely than chance explains.
    bool is_clear = false;
};

struct ThroughputModel {
    /// On the held-out jobs.
    Errors constant;
    Errors linear;
    Errors boosted;
    /// Of the whole fleet's model, on the same jobs; without any if there was none.
    Errors global;
    Errors boosted_on_training;
    NoiseFloor floor;
    /// The strongest first, without those that the model does not use.
    std::vector<Effect> effects;
    /// Up to 500 held-out jobs, and for each its SHAP values by the table's features.
    Rows explained;
    std::vector<std::vector<double>> attributions;
};

/// Empty for too few jobs. `own` was fitted to the training part of these rows, or is null; so may `global` be.
std::optional<ThroughputModel> model_throughput(const JobTable& table, const Rows& rows, std::uint64_t seed,
                                                const SpeedModel* global, const SpeedModel* own = nullptr);

} // namespace iosage::fleet
