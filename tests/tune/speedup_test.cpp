#include "tune/speedup.h"

#include <fmt/format.h>

#include <cmath>
#include <random>

#include "common/checks.h"
#include "common/property.h"
#include "tune/sequential_test.h"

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

constexpr int experiments = 4000;

std::vector<Pair> simulate(const Machine& machine, const std::vector<Side>& order, double truth,
                           std::mt19937_64& random) {
    std::vector<Pair> pairs;
    int run = 0;
    for (const Side side : order) {
        const double first = machine(run++, random);
        const double second = machine(run++, random);
        pairs.push_back(side == Side::baseline ? Pair{side, first * truth, second} : Pair{side, second * truth, first});
    }
    return pairs;
}

/// The share of simulated experiments whose interval holds the true speed-up.
double coverage_on(const Machine& machine, std::size_t count, double truth, bool draws_order = true) {
    std::mt19937_64 random(7);
    int hits = 0;
    for (int experiment = 0; experiment < experiments; ++experiment) {
        const std::vector<Side> order =
            draws_order ? draw_order(count, experiment) : std::vector(count, Side::baseline);
        const Speedup speedup = estimate_speedup(simulate(machine, order, truth, random), 0.9);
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

TEST(SequentialTest, ItsErrorRateIsThatOfAllSequencesOfWinsAndLosses) {
    const SequentialTest test(16, 0.9);
    EXPECT_THAT(test.looks(), ElementsAre(5, 9, 13, 16));
    int false_gains = 0;
    for (unsigned wins = 0; wins < 1U << 16U; ++wins) {
        std::vector<Pair> pairs;
        while (!test.has_ended(pairs)) {
            pairs.push_back({Side::baseline, (wins >> pairs.size()) % 2 == 1 ? 2 : 0.5, 1});
        }
        false_gains += test.estimate(pairs).verdict == Verdict::faster ? 1 : 0;
    }
    EXPECT_DOUBLE_EQ(false_gains / 65536.0, test.error_rate());
    EXPECT_LE(test.error_rate(), 0.05);
}

TEST(SequentialTest, NeverExceedsTheErrorRateThatIsAskedFor) {
    for (const double confidence : {0.5, 0.8, 0.9375, 0.95, 0.99, 0.9999}) {
        const SequentialTest test(1000, confidence);
        EXPECT_LE(test.error_rate(), (1 - confidence) / 2 + 1e-12);
        EXPECT_EQ(test.looks().at(0), fewest_pairs(confidence));
    }
}

struct Rates {
    /// Of the sequential test alone.
    double confirmed = 0;
    double covered = 0;
    /// Of all that tune does for one change, and of two fixed experiments of 11 pairs.
    double proved = 0;
    double runs = 0;
    double fixed_proved = 0;
    double fixed_runs = 0;
};

Rates rates_on(const Machine& machine, double truth) {
    const SequentialTest test(16, 0.9);
    std::mt19937_64 random(7);
    Rates rates;
    const auto until = [&](const std::function<bool(std::span<const Pair>)>& ends) {
        std::vector<Pair> pairs = simulate(machine, draw_order(16, random()), truth, random);
        std::size_t count = 1;
        while (!ends(std::span(pairs).first(count))) {
            ++count;
        }
        pairs.resize(count);
        return pairs;
    };
    const auto add = [](double& rate, double value) { rate += value / experiments; };
    const auto runs_of = [](const std::vector<Pair>& pairs) { return 2 * static_cast<double>(pairs.size()); };
    const auto fixed_ends = [](std::span<const Pair> pairs) { return pairs.size() == 11; };
    // The fixed trial gives up once it has five pairs and has lost three.
    const auto trial_ends = [](std::span<const Pair> pairs) {
        return pairs.size() == 11 ||
               (pairs.size() >= 5 && std::ranges::count_if(pairs, [](auto pair) { return pair.ratio() <= 1; }) >= 3);
    };
    for (int experiment = 0; experiment < experiments; ++experiment) {
        const auto screened = until([](auto pairs) { return screen(pairs) != Screening::undecided; });
        const auto fresh = until([&](auto pairs) { return test.has_ended(pairs); });
        const Speedup speedup = test.estimate(fresh);
        const double is_confirmed = speedup.verdict == Verdict::faster ? 1 : 0;
        const double is_kept = screen(screened) == Screening::promising ? 1 : 0;
        add(rates.confirmed, is_confirmed);
        add(rates.covered, speedup.low <= truth && truth <= speedup.high ? 1 : 0);
        add(rates.proved, is_kept * is_confirmed);
        add(rates.runs, 1 + runs_of(screened) + is_kept * (1 + runs_of(fresh)));

        const auto trial = until(trial_ends);
        const double passes = trial.size() == 11 && estimate_speedup(trial, 0.9).verdict == Verdict::faster ? 1 : 0;
        add(rates.fixed_proved, estimate_speedup(until(fixed_ends), 0.9).verdict == Verdict::faster ? passes : 0);
        add(rates.fixed_runs, 3 + runs_of(trial) + passes * 25);
    }
    return rates;
}

TEST(SequentialTest, KeepsItsErrorRateUnderSkewAndDriftWithFewerRuns) {
    auto all = machines;
    all["5% noise"] = [](int, auto& random) { return 1 + 0.05 * std::sqrt(12) * (uniform(random) - 0.5); };
    for (const auto& [name, machine] : all) {
        for (const double truth : {1.0, 1.1, 2.0}) {
            const Rates rates = rates_on(machine, truth);
            fmt::print("{}, gain {}: confirmed {:.3f}, covered {:.3f}; proved {:.3f} in {:.1f} runs; with fixed pairs "
                       "{:.3f} in {:.1f}\n",
                       name, truth, rates.confirmed, rates.covered, rates.proved, rates.runs, rates.fixed_proved,
                       rates.fixed_runs);
            // Three standard errors.
            EXPECT_GT(rates.covered, 0.9 - 0.014) << name;
            EXPECT_TRUE(truth > 1 || rates.confirmed < 0.05 + 0.01) << name;
            EXPECT_LT(rates.runs, rates.fixed_runs) << name;
        }
    }
    const Rates usual = rates_on(all.at("5% noise"), 2);
    EXPECT_NEAR(usual.proved, 1, 1e-9);
    EXPECT_NEAR(usual.runs, 14, 1e-9);
}

} // namespace
} // namespace iosage::testing::speedup_test
