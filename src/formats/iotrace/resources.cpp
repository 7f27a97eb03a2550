#include <algorithm>
#include <cmath>

#include "formats/iotrace/node_index.h"
#include "formats/resource_bins.h"

namespace iosage::iotrace {
namespace {

struct Quantity {
    std::string_view name;
    ResourceUnit unit;
    std::string_view key;
    /// For a share of two counters.
    std::string_view whole{};
};

using enum ResourceUnit;
constexpr auto quantities = std::to_array<Quantity>({
    {"CPU busy", share, "cpu_busy", "cpu_all"},
    {"CPU waiting for I/O", share, "cpu_waiting", "cpu_all"},
    {"Memory used", bytes, "memory_used"},
    {"Page cache", bytes, "memory_cached"},
    {"Disk reads", bytes_per_second, "disk_read"},
    {"Disk writes", bytes_per_second, "disk_written"},
    {"Network in", bytes_per_second, "network_received"},
    {"Network out", bytes_per_second, "network_sent"},
    {"InfiniBand in", bytes_per_second, "infiniband_received"},
    {"InfiniBand out", bytes_per_second, "infiniband_sent"},
    {"Paged in from swap", bytes_per_second, "swapped_in"},
    {"Paged out to swap", bytes_per_second, "swapped_out"},
    {"Major page faults", per_second, "major_faults"},
    {"GPU busy", share, "gpu_percent"},
    {"GPU memory", bytes, "gpu_memory"},
});

using Series = std::vector<std::pair<Nanoseconds, double>>;

/// What held between a sample and the one before it.
double value_before(const Quantity& quantity, const Series& series, const Series* whole, std::size_t index) {
    const auto growth = [index](const Series& counter) {
        return std::max(0.0, counter[index].second - counter[index - 1].second);
    };
    if (whole != nullptr) {
        return growth(*whole) > 0 ? std::min(1.0, growth(series) / growth(*whole)) : NAN;
    }
    if (quantity.unit == share || quantity.unit == bytes) {
        return std::max(0.0, series[index].second) / (quantity.unit == share ? 100 : 1);
    }
    return growth(series) / to_seconds(series[index].first - series[index - 1].first);
}

void add_node(const Quantity& quantity, const NodeIndex& node, Nanoseconds origin, formats::ResourceBins& bins) {
    const auto series = node.samples.find(quantity.key);
    const auto whole = node.samples.find(quantity.whole);
    const bool is_sampled =
        series != node.samples.end() &&
        (quantity.whole.empty() || (whole != node.samples.end() && whole->second.size() == series->second.size()));
    const auto time_of = [&](std::size_t index) {
        return to_seconds(series->second[index].first + node.clock) - to_seconds(origin);
    };
    for (std::size_t index = 1; is_sampled && index < series->second.size(); ++index) {
        bins.add(time_of(index - 1), time_of(index),
                 value_before(quantity, series->second, quantity.whole.empty() ? nullptr : &whole->second, index));
    }
    bins.finish_node();
}

} // namespace

std::vector<ResourceUse> resource_use(const std::vector<NodeIndex>& nodes, Nanoseconds origin, Nanoseconds runtime) {
    std::vector<formats::ResourceBins> all;
    for (const Quantity& quantity : quantities) {
        formats::ResourceBins& bins = all.emplace_back(quantity.name, quantity.unit, to_seconds(runtime));
        for (const NodeIndex& node : nodes) {
            add_node(quantity, node, origin, bins);
        }
    }
    return formats::uses_of(std::move(all));
}

} // namespace iosage::iotrace
