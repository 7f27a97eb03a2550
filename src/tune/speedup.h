#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace iosage::tune {

enum class Side { baseline, candidate };

constexpr std::string_view name_of(Side side) {
    return side == Side::baseline ? "baseline" : "candidate";
}

/// Two runs, one straight after the other.
struct Pair {
    Side first = Side::baseline;
    double baseline_seconds = 0;
    double candidate_seconds = 0;

    [[nodiscard]] double ratio() const { return baseline_seconds / candidate_seconds; }
};

/// Which side starts each pair. A coin for each keeps the interval's coverage exact however the machine drifts,
/// which alternating or balancing the order would not.
std::vector<Side> draw_order(std::size_t pairs, std::uint64_t seed);

/// The chance that the true median lies between the `rank`th smallest and the `rank`th largest of so many values.
double coverage_of(std::size_t count, std::size_t rank);
/// The highest rank whose coverage is at least `confidence`; 0 if even the whole range falls short.
std::size_t interval_rank(std::size_t count, double confidence);
std::size_t fewest_pairs(double confidence);

enum class Verdict { faster, slower, no_change, invalid };

constexpr std::string_view name_of(Verdict verdict) {
    constexpr std::array<std::string_view, 4> names{"faster", "slower", "no_change", "invalid"};
    return names[static_cast<std::size_t>(verdict)];
}

struct Speedup {
    double median = 1;
    /// The interval's ends are the ratios of this rank from below and from above.
    std::size_t rank = 1;
    double low = 1;
    double high = 1;
    double coverage = 0;
    /// Never significant if the coverage falls short of the confidence.
    Verdict verdict = Verdict::no_change;
};

/// Needs at least one pair.
Speedup estimate_speedup(std::span<const Pair> pairs, double confidence);

} // namespace iosage::tune
