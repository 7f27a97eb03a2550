#include "detect/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.h"
#include "base/units.h"
#include "detect/total_features.h"

namespace iosage::detect {
namespace {

constexpr std::string_view granularity = "access_granularity";
constexpr std::string_view metadata = "metadata_intensity";
constexpr std::string_view parallelism = "parallelism_efficiency";
constexpr std::string_view order = "access_pattern";
constexpr std::string_view interface = "interface_choice";
constexpr std::string_view strategy = "file_strategy";
constexpr std::string_view throughput = "throughput_utilization";
constexpr std::array patterns{granularity, metadata, parallelism, order, interface, strategy, throughput};

/// Drishti's default thresholds.
constexpr double least_requests = 1000;
constexpr double small_share = 0.1;
constexpr double random_share = 0.2;
constexpr double most_metadata_seconds = 30;
constexpr double imbalance_share = 0.15;

/// The names and trigger codes of one direction.
struct Direction {
    std::string_view calls;
    std::string_view bin;
    std::string_view bytes;
    std::string_view noun;
    std::string_view small_code;
    std::string_view shared_code;
    std::string_view random_code;
    std::string_view independent_code;
    std::string_view redundant_code;
};
constexpr std::array<Direction, 2> directions{{
    {"READS", "READ", "READ", "read", "P05", "P15", "P11", "M02", "P09"},
    {"WRITES", "WRITE", "WRITTEN", "write", "P06", "P16", "P13", "M03", "P10"},
}};

class Rules {
public:
    explicit Rules(std::span<const float> features) : features_(features) {}

    std::vector<FiredRule> apply() && {
        for (const Direction& direction : directions) {
            check_sizes(direction);
            check_order_and_interface(direction);
        }
        if (total("POSIX_F_META_TIME") > most_metadata_seconds) {
            fired_.push_back(
                {metadata, "P17",
                 fmt::format("{} in metadata calls over all ranks", format_seconds(total("POSIX_F_META_TIME")))});
        }
        check_balance("P18", "byte_imbalance", "bytes");
        check_balance("P19", "time_imbalance", "time");
        return std::move(fired_);
    }

    [[nodiscard]] bool has_durations() const { return !std::isnan(total("POSIX_F_META_TIME")); }

private:
    [[nodiscard]] double total(const std::string& name) const {
        const std::vector<std::string>& names = total_feature_names();
        return features_[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin())];
    }

    void check_sizes(const Direction& direction) {
        double small = 0;
        for (const std::string_view bin : {"0_100", "100_1K", "1K_10K", "10K_100K", "100K_1M"}) {
            small += total(fmt::format("POSIX_SIZE_{}_{}", direction.bin, bin));
        }
        if (small > least_requests && share_of(small, total(fmt::format("POSIX_{}", direction.calls))) > small_share) {
            const std::string reason = fmt::format("{} of at most 1 MiB", format_count(small, direction.noun));
            fired_.push_back({granularity, direction.small_code, reason});
            if (total("is_shared_file") != 0) {
                fired_.push_back({strategy, direction.shared_code, reason + ", all in one file"});
            }
        }
        const double moved = total(fmt::format("POSIX_BYTES_{}", direction.bytes));
        if (total(fmt::format("POSIX_MAX_BYTE_{}", direction.bytes)) > moved) {
            fired_.push_back(
                {throughput, direction.redundant_code,
                 fmt::format("the highest {} offset exceeds the {} moved", direction.noun, format_bytes(moved))});
        }
    }

    void check_order_and_interface(const Direction& direction) {
        const double calls = total(fmt::format("POSIX_{}", direction.calls));
        const double random = calls - total(fmt::format("POSIX_SEQ_{}", direction.calls));
        if (has_durations() && random > least_requests && share_of(random, calls) > random_share) {
            fired_.push_back({order, direction.random_code,
                              fmt::format("{} out of sequence", format_count(random, direction.noun))});
        }
        const double independent = total(fmt::format("MPIIO_INDEP_{}", direction.calls));
        if (independent > least_requests && total(fmt::format("MPIIO_COLL_{}", direction.calls)) == 0) {
            fired_.push_back(
                {interface, direction.independent_code,
                 fmt::format("{} through MPI-IO, none collective", format_count(independent, direction.noun))});
        }
    }

    void check_balance(std::string_view code, const std::string& feature, std::string_view quantity) {
        if (total("nprocs") > 1 && total(feature) > imbalance_share) {
            fired_.push_back({parallelism, code,
                              fmt::format("the slowest and fastest rank differ by {} of the job's {}",
                                          format_share(total(feature)), quantity)});
        }
    }

    std::span<const float> features_;
    std::vector<FiredRule> fired_;
};

} // namespace

std::span<const std::string_view> rule_patterns() {
    return patterns;
}

bool rules_can_judge(std::string_view pattern, std::span<const float> total_features) {
    // A trace without durations has no offsets either.
    const bool goes_by_counts = pattern == granularity || pattern == interface || pattern == strategy;
    return std::ranges::count(patterns, pattern) > 0 && (goes_by_counts || Rules(total_features).has_durations());
}

std::vector<FiredRule> apply_rules(std::span<const float> total_features) {
    return Rules(total_features).apply();
}

} // namespace iosage::detect
