#include "tune/sequential_test.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace iosage::tune {

SequentialTest::SequentialTest(std::size_t most_pairs, double confidence) {
    // Each later look may take this share of the error rate that is left.
    constexpr double share = 2.0 / 3;
    const double allowed = (1 - confidence) / 2;
    // Of a change without effect: the chance that the test still runs, by the pairs lost so far.
    std::vector<double> running{1};
    for (std::size_t count = 1; count <= most_pairs; ++count) {
        running.push_back(0);
        for (std::size_t lost = count; lost > 0; --lost) {
            running[lost] = (running[lost] + running[lost - 1]) / 2;
        }
        running[0] /= 2;
        double& chance = running[looks_.size()];
        if (looks_.empty() ? count == fewest_pairs(confidence) : chance <= share * (allowed - error_rate_)) {
            error_rate_ += std::exchange(chance, 0);
            looks_.push_back(count);
        }
    }
}

Speedup SequentialTest::estimate(std::span<const Pair> pairs) const {
    // Until the first look, the whole range with its own coverage, and no verdict.
    Speedup speedup = estimate_speedup(pairs, 1.1);
    for (std::size_t lost = 0; lost < looks_.size() && looks_[lost] <= pairs.size(); ++lost) {
        std::vector<double> ratios(looks_[lost]);
        std::ranges::transform(pairs.first(ratios.size()), ratios.begin(), &Pair::ratio);
        std::ranges::sort(ratios);
        speedup.low = std::min(speedup.median, std::max(speedup.low, ratios[lost]));
        speedup.high = std::max(speedup.median, std::min(speedup.high, ratios[ratios.size() - 1 - lost]));
        speedup.coverage = 1 - 2 * error_rate_;
        speedup.verdict = speedup.low > 1 ? Verdict::faster : (speedup.high < 1 ? Verdict::slower : Verdict::no_change);
    }
    return speedup;
}

bool SequentialTest::has_ended(std::span<const Pair> pairs) const {
    if (looks_.empty() || pairs.size() < looks_[0]) {
        return false;
    }
    const auto lost = std::ranges::count_if(pairs, [](const Pair& pair) { return pair.ratio() <= 1; });
    return estimate(pairs).verdict != Verdict::no_change || lost >= std::ssize(looks_) || pairs.size() >= looks_.back();
}

Screening screen(std::span<const Pair> pairs) {
    // One pair seldom shows a quarter by chance. A process takes milliseconds to start, and those vary.
    constexpr double clear_gain = 1.25;
    constexpr double least_gain = 1.02;
    constexpr double least_seconds = 0.02;
    double logarithms = 0;
    double saved = 0;
    for (const Pair& pair : pairs) {
        logarithms += std::log(pair.ratio());
        saved += pair.baseline_seconds - pair.candidate_seconds;
    }
    const auto count = static_cast<double>(pairs.size());
    if (pairs.empty()) {
        return Screening::undecided;
    }
    if (logarithms < count * std::log(least_gain) || saved < count * least_seconds) {
        return Screening::useless;
    }
    if (logarithms >= std::sqrt(count) * std::log(clear_gain)) {
        return Screening::promising;
    }
    if (pairs.size() < most_screening_pairs) {
        return Screening::undecided;
    }
    return std::ranges::all_of(pairs, [](const Pair& pair) { return pair.ratio() > 1; }) ? Screening::promising
                                                                                         : Screening::useless;
}

} // namespace iosage::tune
