#include "tune/speedup.h"

#include <cmath>
#include <random>

#include "common/checks.h"
#include "common/property.h"

namespace iosage::testing::speedup_test {
namespace {

using namespace tune;

std::vector<Pair> pairs_with(const std::vector<double>& ratios) {
    std::vector<Pair> pairs(ratios.size());
    std::transform(ratios.begin(), ratios.end(), pairs.begin(),
                   [](double ratio) { return Pair{Side::baseline, ratio, 1}; });
    return pairs;
}

TEST(Speedup, ElevenPairsGiveTheThirdToNinthRatio) {
    const Speedup speedup = estimate_speedup(pairs_with({9, 0.5, 4, 11, 2, 7, 0.9, 5, 3, 10, 6}), 0.9);
    EXPECT_EQ(speedup.median, 5);
    EXPECT_EQ(speedup.low, 2);
    EXPECT_EQ(speedup.high, 9);
    EXPECT_NEAR(speedup.coverage, 1 - 2.0 * (1 + 11 + 55) / 2048, 1e-10);
    EXPECT_EQ(speedup.verdict, Verdict::faster);
}

TEST(Speedup, RanksFollowTheSignTest) {
    EXPECT_EQ(interval_rank(4, 0.9), 0);
    EXPECT_EQ(interval_rank(5, 0.9), 1);
    EXPECT_EQ(interval_rank(5, 0.9375), 1);
    EXPECT_EQ(interval_rank(11, 0.95), 2);
    EXPECT_EQ(interval_rank(20, 0.95), 6);
    EXPECT_EQ(interval_rank(100, 0.95), 40);
    EXPECT_EQ(interval_rank(1000, 0.95), 469);
    EXPECT_EQ(fewest_pairs(0.9), 5);
    EXPECT_EQ(fewest_pairs(0.99), 8);
}

TEST(Speedup, TooFewPairsOrTiesAreNeverSignificant) {
    EXPECT_EQ(estimate_speedup(pairs_with({9, 9, 9, 9}), 0.9).verdict, Verdict::no_change);
    EXPECT_EQ(estimate_speedup(pairs_with({9, 9, 9, 9}), 0.9).coverage, 0.875);
    EXPECT_EQ(estimate_speedup(pairs_with({9}), 0.9).coverage, 0);
    EXPECT_EQ(estimate_speedup(pairs_with({1, 2, 2, 2, 2}), 0.9).verdict, Verdict::no_change);
    EXPECT_EQ(estimate_speedup(pairs_with({0.9, 0.5, 0.5, 0.5, 0.5}), 0.9).verdict, Verdict::slower);
}

std::vector<double> any_ratios() {
    const auto steps = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(-20, 60)));
    std::vector<double> ratios(steps.size());
    std::transform(steps.begin(), steps.end(), ratios.begin(), [](int step) { return std::exp(step / 10.0); });
    return ratios;
}

PROPERTY(Speedup, SwappingTheSidesInvertsIt) {
    std::vector<Pair> pairs = pairs_with(any_ratios());
    const Speedup forward = estimate_speedup(pairs, 0.9);
    for (Pair& pair : pairs) {
        std::swap(pair.baseline_seconds, pair.candidate_seconds);
    }
    const Speedup backward = estimate_speedup(pairs, 0.9);
    RC_ASSERT(std::abs(forward.median * backward.median - 1) < 1e-12);
    RC_ASSERT(std::abs(forward.low * backward.high - 1) < 1e-12);
    RC_ASSERT((forward.verdict == Verdict::faster) == (backward.verdict == Verdict::slower));
}

PROPERTY(Speedup, GivingUpEarlyLosesNoGain) {
    const std::vector<Pair> pairs = pairs_with(any_ratios());
    const bool is_faster = estimate_speedup(pairs, 0.9).verdict == Verdict::faster;
    RC_ASSERT(can_end_faster(pairs, pairs.size(), 0.9) == is_faster);
    RC_ASSERT(!is_faster || can_end_faster(std::span(pairs).first(pairs.size() / 2), pairs.size(), 0.9));
}

/// The factor by which the machine slows the run at each position.
using Machine = std::function<double(int, std::mt19937_64&)>;

double uniform(std::mt19937_64& random) {
    return (static_cast<double>(random() >> 11U) + 0.5) / 0x1p53;
}

const std::map<std::string, Machine> machines{
    {"heavy tail", [](int, auto& random) { return std::pow(uniform(random), -1 / 1.5); }},
    {"rare stalls", [](int, auto& random) { return uniform(random) < 0.15 ? 8 : 1 + 0.02 * uniform(random); }},
    {"steady drift", [](int run, auto& random) { return (1 + 0.1 * run) * (1 - 0.02 * std::log(uniform(random))); }},
    {"warm second run", [](int run, auto& random) { return (run % 2 == 1 ? 0.6 : 1) + 0.05 * uniform(random); }},
    {"step and tail", [](int run, auto& random) { return (run < 7 ? 1 : 3) * (1 - std::log(uniform(random))); }},
};

/// The share of simulated experiments whose interval holds the true speed-up.
double coverage_on(const Machine& machine, std::size_t count, double truth, bool draws_order = true) {
    constexpr int experiments = 4000;
    std::mt19937_64 random(7);
    int hits = 0;
    for (int experiment = 0; experiment < experiments; ++experiment) {
        std::vector<Pair> pairs;
        int run = 0;
        for (const Side side : draws_order ? draw_order(count, experiment) : std::vector(count, Side::baseline)) {
            const double first = machine(run++, random);
            const double second = machine(run++, random);
            pairs.push_back(side == Side::baseline ? Pair{side, first * truth, second}
                                                   : Pair{side, second * truth, first});
        }
        const Speedup speedup = estimate_speedup(pairs, 0.9);
        hits += truth == 1 ? speedup.verdict == Verdict::no_change : speedup.low <= truth && truth <= speedup.high;
    }
    return static_cast<double>(hits) / experiments;
}

TEST(Speedup, CoverageHoldsUnderSkewAndDrift) {
    for (const auto& [name, machine] : machines) {
        for (const std::size_t count : {5, 11, 20}) {
            for (const double truth : {1.0, 1.4}) {
                const double stated = coverage_of(count, interval_rank(count, 0.9));
                const double found = coverage_on(machine, count, truth);
                std::cout << name << ", " << count << " pairs, " << truth << ": " << found << " for " << stated << '\n';
                // Three standard errors.
                EXPECT_NEAR(found, stated, 0.012) << name;
            }
        }
    }
}

TEST(Speedup, AFixedOrderWouldTakeDriftForAChange) {
    EXPECT_LT(coverage_on(machines.at("steady drift"), 11, 1, false), 0.1);
}

} // namespace
} // namespace iosage::testing::speedup_test
