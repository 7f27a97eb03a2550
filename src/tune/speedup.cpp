#include "tune/speedup.h"

#include <algorithm>
#include <cmath>
#include <random>

namespace iosage::tune {
namespace {

/// The chance of exactly so many heads in `count` tosses.
double chance_of(std::size_t heads, std::size_t count) {
    const auto log_factorial = [](std::size_t number) { return std::lgamma(static_cast<double>(number) + 1); };
    return std::exp(log_factorial(count) - log_factorial(heads) - log_factorial(count - heads) -
                    static_cast<double>(count) * std::log(2.0));
}

} // namespace

std::vector<Side> draw_order(std::size_t pairs, std::uint64_t seed) {
    // The standard fixes this generator's output, and not that of its distributions.
    std::mt19937_64 generator(seed);
    std::vector<Side> order(pairs);
    std::ranges::generate(order, [&] { return generator() >> 63U == 0 ? Side::baseline : Side::candidate; });
    return order;
}

double coverage_of(std::size_t count, std::size_t rank) {
    double missed = 0;
    for (std::size_t below = 0; below < rank; ++below) {
        missed += 2 * chance_of(below, count);
    }
    // Rounded, so that 15/16 is at least 0.9375.
    constexpr double steps = 1e11;
    return std::max(0.0, std::round((1 - missed) * steps) / steps);
}

std::size_t interval_rank(std::size_t count, double confidence) {
    std::size_t rank = 0;
    while (2 * (rank + 1) <= count && coverage_of(count, rank + 1) >= confidence) {
        ++rank;
    }
    return rank;
}

std::size_t fewest_pairs(double confidence) {
    std::size_t count = 1;
    while (interval_rank(count, confidence) == 0) {
        ++count;
    }
    return count;
}

Speedup estimate_speedup(std::span<const Pair> pairs, double confidence) {
    std::vector<double> ratios(pairs.size());
    std::ranges::transform(pairs, ratios.begin(), &Pair::ratio);
    std::ranges::sort(ratios);
    const std::size_t count = ratios.size();
    const std::size_t rank = interval_rank(count, confidence);
    Speedup speedup;
    // The geometric mean of two middle ratios gives the inverse when the sides are swapped.
    speedup.median = count % 2 == 1 ? ratios[count / 2] : std::sqrt(ratios.at(count / 2 - 1) * ratios[count / 2]);
    speedup.rank = std::max<std::size_t>(rank, 1);
    speedup.low = ratios[speedup.rank - 1];
    speedup.high = ratios[count - speedup.rank];
    speedup.coverage = coverage_of(count, speedup.rank);
    if (rank > 0 && (speedup.low > 1 || speedup.high < 1)) {
        speedup.verdict = speedup.low > 1 ? Verdict::faster : Verdict::slower;
    }
    return speedup;
}

} // namespace iosage::tune
