#include "fleet/throughput_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/hash.h"
#include "base/statistics.h"
#include "support/ml/linear.h"

namespace iosage::fleet {
namespace {

/// A feature that models may not see is made constant, so that all keep their places.
std::vector<float> model_inputs(const JobTable& table, std::uint32_t row) {
    std::vector<float> inputs(table.features.size());
    std::ranges::transform(table.points()[row], table.features, inputs.begin(),
                           [](float value, const Feature& feature) { return feature.is_for_models ? value : 0; });
    return inputs;
}

ml::TrainingSet training_set(const JobTable& table, const Rows& rows) {
    ml::TrainingSet data{table.features.size(), {}, {}, std::vector<float>(rows.size(), 1)};
    data.values.reserve(rows.size() * data.columns);
    for (const std::uint32_t row : rows) {
        const std::vector<float> inputs = model_inputs(table, row);
        data.values.insert(data.values.end(), inputs.begin(), inputs.end());
        data.labels.push_back(table.jobs[row].speed);
    }
    return data;
}

/// `misses` are in log10.
Errors summarise(std::vector<double> misses) {
    constexpr std::array shares{0.05, 0.25, 0.5, 0.75, 0.95};
    constexpr double largest = 30;
    Errors errors{misses.size()};
    std::ranges::sort(misses);
    for (std::size_t index = 0; index < shares.size() && !misses.empty(); ++index) {
        const double place = shares[index] * static_cast<double>(misses.size() - 1);
        const double miss = std::lerp(misses[static_cast<std::size_t>(place)],
                                      misses[static_cast<std::size_t>(std::ceil(place))], place - std::floor(place));
        errors.percentiles[index] = std::pow(10.0, std::min(miss, largest));
    }
    return errors;
}

template <class Predict> Errors errors_of(const JobTable& table, const Rows& rows, const Predict& predict) {
    std::vector<double> misses(rows.size());
    std::ranges::transform(rows, misses.begin(),
                           [&](std::uint32_t row) { return std::abs(table.jobs[row].speed - predict(row)); });
    return summarise(std::move(misses));
}

/// Correlates the feature's SHAP values with what all other features leave unexplained in the held-out jobs' speeds.
bool is_confirmed(const ThroughputModel& model, std::size_t feature, std::span<const double> misses) {
    // Chance reaches this for one of 50 features in about one cluster of a hundred.
    constexpr double least_deviations = 3.6;
    std::vector<double> effects;
    std::vector<double> rests;
    for (std::size_t index = 0; index < model.explained.size(); ++index) {
        effects.push_back(model.attributions[index][feature]);
        rests.push_back(misses[index] + effects.back());
    }
    const double mean_effect = mean(effects).value_or(0);
    double covariance = 0;
    for (std::size_t index = 0; index < effects.size(); ++index) {
        covariance += (effects[index] - mean_effect) * rests[index] / static_cast<double>(effects.size() - 1);
    }
    const double correlation =
        share_of(covariance, standard_deviation(effects).value_or(0) * standard_deviation(rests).value_or(0));
    return correlation * std::sqrt(static_cast<double>(effects.size() - 1)) >= least_deviations;
}

Effect effect_of(const JobTable& table, const ThroughputModel& model, std::size_t feature) {
    std::vector<std::pair<double, double>> by_value;
    Effect effect{feature};
    for (std::size_t index = 0; index < model.explained.size(); ++index) {
        by_value.emplace_back(table.points()[model.explained[index]][feature], model.attributions[index][feature]);
        effect.magnitude += std::abs(by_value.back().second) / static_cast<double>(model.explained.size());
    }
    // By the value alone: sorting ties by their SHAP values would make up a trend.
    std::ranges::stable_sort(by_value, std::less(), &std::pair<double, double>::first);
    const std::size_t tenth = std::max<std::size_t>(by_value.size() / 10, 1);
    double change = 0;
    for (std::size_t index = 0; index < tenth; ++index) {
        const auto& [low, low_effect] = by_value[index];
        const auto& [high, high_effect] = by_value[by_value.size() - 1 - index];
        effect.low += low / static_cast<double>(tenth);
        effect.high += high / static_cast<double>(tenth);
        change += (high_effect - low_effect) / static_cast<double>(tenth);
    }
    effect.factor = std::pow(10.0, change);
    return effect;
}

} // namespace

SpeedModel::SpeedModel(const JobTable& table, const Rows& training) : table_(&table) {
    ml::TrainingSet data = training_set(table, training);
    mean_ = std::accumulate(data.labels.begin(), data.labels.end(), 0.0) / static_cast<double>(training.size());
    for (float& label : data.labels) {
        label -= static_cast<float>(mean_);
    }
    forest_ = ml::Booster(data, {.parameters = {{"tree_method", "hist"}, {"max_depth", "6"}, {"eta", "0.3"}},
                                 .is_regression = true})
                  .forest();
}

double SpeedModel::predict(std::uint32_t row) const {
    return mean_ + forest_.margin(table_->points()[row]);
}

Errors SpeedModel::errors_on(const Rows& rows) const {
    return errors_of(*table_, rows, [&](std::uint32_t row) { return predict(row); });
}

std::vector<double> SpeedModel::explain(std::uint32_t row) const {
    return ml::attributions(forest_, table_->points()[row]);
}

NoiseFloor noise_floor(const JobTable& table, const Rows& rows) {
    std::vector<std::pair<std::uint64_t, float>> by_inputs(rows.size());
    std::ranges::transform(rows, by_inputs.begin(), [&](std::uint32_t row) {
        std::uint64_t hash = 0;
        for (const float input : model_inputs(table, row)) {
            hash = mix(hash, std::bit_cast<std::uint32_t>(input));
        }
        return std::pair(hash, table.jobs[row].speed);
    });
    std::ranges::sort(by_inputs);
    NoiseFloor floor;
    std::vector<double> misses;
    for (auto first = by_inputs.begin(), last = first; first != by_inputs.end(); first = last) {
        double sum = 0;
        for (; last != by_inputs.end() && last->first == first->first; ++last) {
            sum += last->second;
        }
        const auto others = static_cast<double>(last - first - 1);
        floor.sets += others > 0 ? 1U : 0U;
        for (auto job = first; job != last && others > 0; ++job) {
            misses.push_back(std::abs(job->second - (sum - job->second) / others));
        }
    }
    floor.errors = summarise(std::move(misses));
    return floor;
}

TrainTestSplit divide_at_random(const JobTable& table, const Rows& rows, std::uint64_t seed) {
    TrainTestSplit train_test;
    for (const std::uint32_t row : rows) {
        // Mixed twice, to be independent of the hash by which samples are drawn.
        const bool is_test = mix(mix(hash_text(table.jobs[row].key_text()), seed), 1) % 5 == 0;
        (is_test ? train_test.test : train_test.training).push_back(row);
    }
    return train_test;
}

std::optional<ThroughputModel> model_throughput(const JobTable& table, const Rows& rows, std::uint64_t seed,
                                                const SpeedModel* global, const SpeedModel* own) {
    // A sample, as SHAP values cost far more than predictions.
    constexpr std::size_t most_explained = 500;
    const auto [training, test] = divide_at_random(table, rows, seed);
    if (rows.size() < least_modelled_jobs || training.empty() || test.empty()) {
        return std::nullopt;
    }
    const SpeedModel boosted = own == nullptr ? SpeedModel(table, training) : *own;
    const ml::TrainingSet data = training_set(table, training);
    const ml::HuberRegression linear(data);
    const double usual = median({data.labels.begin(), data.labels.end()}).value_or(0);
    ThroughputModel model{
        .constant = errors_of(table, test, [&](std::uint32_t /*row*/) { return usual; }),
        .linear = errors_of(table, test, [&](std::uint32_t row) { return linear.predict(model_inputs(table, row)); }),
        .boosted = boosted.errors_on(test),
        .global = global == nullptr ? Errors() : global->errors_on(test),
        .boosted_on_training = boosted.errors_on(training),
        .floor = noise_floor(table, rows),
        .explained = draw_rows(table, test, most_explained, seed),
    };
    std::vector<double> misses;
    for (const std::uint32_t row : model.explained) {
        misses.push_back(table.jobs[row].speed - boosted.predict(row));
        model.attributions.push_back(boosted.explain(row));
    }
    for (std::size_t feature = 0; feature < table.features.size(); ++feature) {
        if (Effect effect = effect_of(table, model, feature); effect.magnitude > 0) {
            effect.is_clear = model.boosted.median() < model.constant.median() && is_confirmed(model, feature, misses);
            model.effects.push_back(effect);
        }
    }
    std::ranges::stable_sort(model.effects, std::greater(), &Effect::magnitude);
    return model;
}

} // namespace iosage::fleet
