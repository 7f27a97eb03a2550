#include <cmath>
#include <random>

#include "common/checks.h"
#include "support/ml/booster.h"
#include "support/ml/forest.h"

namespace iosage::testing::booster_test {
namespace {

constexpr std::size_t columns = 5;

/// Interacting features, one of them often missing.
ml::TrainingSet noisy_data() {
    std::mt19937 random(3);
    const auto draw = [&] { return static_cast<float>(random() % 1000) / 1000; };
    ml::TrainingSet data{columns, {}, {}, {}};
    for (int row = 0; row < 300; ++row) {
        const std::array values{draw(), draw(), draw(), draw(), row % 4 == 0 ? NAN : draw()};
        data.values.insert(data.values.end(), values.begin(), values.end());
        data.labels.push_back(values[0] * values[1] + (std::isnan(values[4]) ? 0.3 : 0) + draw() / 4 > values[2] ? 1
                                                                                                                 : 0);
        data.weights.push_back(1 + draw());
    }
    return data;
}

std::span<const float> row_of(const ml::TrainingSet& data, std::size_t row) {
    return std::span(data.values).subspan(row * columns, columns);
}

TEST(Forest, PredictsAndExplainsAsXgboostDoesAfterARoundTrip) {
    const ml::TrainingSet data = noisy_data();
    const ml::Booster booster(data, {.trees = 30, .parameters = {{"max_depth", "6"}, {"gamma", "0.2"}}});
    std::string text;
    JsonWriter json(text);
    ml::write_forest(json, booster.forest());
    const ml::Forest forest = ml::read_forest(parse_json(text, "test"), columns);
    const std::vector<float> margins = booster.predict_training_rows(ml::Booster::Output::margins);
    const std::vector<float> theirs = booster.predict_training_rows(ml::Booster::Output::attributions);
    for (std::size_t row = 0; row < data.labels.size(); ++row) {
        ASSERT_NEAR(forest.margin(row_of(data, row)), margins.at(row), 1e-4);
        const std::vector<double> ours = ml::attributions(forest, row_of(data, row));
        for (std::size_t column = 0; column < columns; ++column) {
            ASSERT_NEAR(ours[column], theirs.at(row * (columns + 1) + column), 1e-4);
        }
    }
}

TEST(Forest, KeepsToAMonotoneDirectionAgainstTheData) {
    const ml::TrainingSet data = noisy_data();
    const ml::Forest forest = ml::Booster(data, {.trees = 20, .directions = {0, 0, 1, 0, 0}}).forest();
    for (std::size_t row = 0; row < 50; ++row) {
        std::vector<float> raised(row_of(data, row).begin(), row_of(data, row).end());
        raised[2] += 0.4F;
        ASSERT_GE(forest.margin(raised), forest.margin(row_of(data, row)));
    }
}

TEST(Forest, RefusesMalformedTrees) {
    for (const std::string trees :
         {"[[5, 0, 0, 1, [0, 1], [0, 1]]]", "[[0, 0, 0, 0, [0, 1], [0, 1]]]", "[[1]]", "[3]"}) {
        EXPECT_EQ(error_of([&] { ml::read_forest(parse_json(trees, "test"), columns); }).kind(), ErrorKind::invalid)
            << trees;
    }
}

} // namespace
} // namespace iosage::testing::booster_test
