#include "workflow/scoring/selection.h"

#include "base/text.h"

namespace iosage::workflow {
namespace {

constexpr std::string_view read_saturation = "read_bandwidth_saturation";
constexpr std::string_view write_saturation = "storage_bandwidth_saturation";

constexpr auto basic_figures = std::to_array<FigureName>({"operation",
                                                          "num_nodes",
                                                          "num_tasks",
                                                          "parallelism",
                                                          "total_time_s",
                                                          "io_time_s",
                                                          "compute_time_s",
                                                          "io_time_ratio",
                                                          "transfer_size_kb",
                                                          "aggregate_size_mb",
                                                          "op_count",
                                                          "read_bw_mb_s",
                                                          "write_bw_mb_s",
                                                          "read_share",
                                                          "peak_storage_bw_mb_s",
                                                          "bw_utilization_ratio",
                                                          "iops",
                                                          "avg_io_size_kb",
                                                          "sequential_ratio",
                                                          "cpu_util_pct",
                                                          "memory_util_pct",
                                                          "network_bw_mb_s",
                                                          "network_peak_bw_mb_s",
                                                          "network_util_ratio",
                                                          "type",
                                                          "stripe_count",
                                                          "shared"});

} // namespace

std::optional<Subset> subset_named(std::string_view text) {
    const std::string word = lower_case(trim(text));
    if (word == "odd" || word == "even") {
        return Subset{.parity = word == "odd" ? 1 : 0};
    }
    const std::vector<std::string_view> ends = split(word, '-');
    if (ends.empty() || ends.size() > 2) {
        return std::nullopt;
    }
    const auto first = parse_unsigned(ends.front());
    const auto last = ends.back().empty() ? Subset().last : parse_unsigned(ends.back());
    return first && last && *first <= *last ? std::optional(Subset{*first, *last}) : std::nullopt;
}

std::uint64_t number_of(std::string_view id, std::size_t position) {
    constexpr std::string_view digits = "0123456789";
    id = id.substr(0, id.find_last_of(digits) + 1);
    return parse_unsigned(id.substr(id.find_last_not_of(digits) + 1)).value_or(position);
}

bool are_siblings(std::string_view one, std::string_view other) {
    return (one == read_saturation && other == write_saturation) ||
           (one == write_saturation && other == read_saturation);
}

bool is_doubtful(std::string_view label, const Snapshot& snapshot) {
    const std::optional<double> reads = snapshot.number("read_share");
    return reads && are_siblings(label, *reads > 0.5 ? read_saturation : write_saturation);
}

void remove_optional_figures(Snapshot& snapshot) {
    for (const Figure& figure : figures) {
        if (std::ranges::find(basic_figures, FigureName(figure)) == basic_figures.end()) {
            snapshot.remove(figure);
        }
    }
}

} // namespace iosage::workflow
