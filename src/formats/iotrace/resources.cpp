#include "formats/iotrace/resources.h"

#include <algorithm>
#include <cmath>

namespace iosage::iotrace {
namespace {

constexpr std::size_t periods = 128;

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

/// The mean over each period; NaN where there were no samples.
std::vector<double> in_periods(const Quantity& quantity, const NodeIndex& node, Nanoseconds origin, double period) {
    std::vector<double> sums(periods);
    std::vector<double> covered(periods);
    const auto series = node.samples.find(quantity.key);
    const auto whole = node.samples.find(quantity.whole);
    const bool is_sampled =
        series != node.samples.end() &&
        (quantity.whole.empty() || (whole != node.samples.end() && whole->second.size() == series->second.size()));
    const auto place_of = [&](std::size_t index) {
        const double time = static_cast<double>(series->second[index].first + node.clock) - static_cast<double>(origin);
        return std::clamp(time / period, 0.0, static_cast<double>(periods));
    };
    for (std::size_t index = 1; is_sampled && index < series->second.size(); ++index) {
        const double from = place_of(index - 1);
        const double to = place_of(index);
        const double value =
            from < to ? value_before(quantity, series->second, quantity.whole.empty() ? nullptr : &whole->second, index)
                      : NAN;
        for (auto bin = static_cast<std::size_t>(from); !std::isnan(value) && static_cast<double>(bin) < to; ++bin) {
            const double part = std::min(to, static_cast<double>(bin + 1)) - std::max(from, static_cast<double>(bin));
            sums[bin] += value * part;
            covered[bin] += part;
        }
    }
    std::transform(sums.begin(), sums.end(), covered.begin(), sums.begin(),
                   [](double sum, double part) { return part > 0 ? sum / part : NAN; });
    return sums;
}

} // namespace

std::vector<ResourceUse> resource_use(const std::vector<NodeIndex>& nodes, Nanoseconds origin, Nanoseconds runtime) {
    std::vector<ResourceUse> uses;
    const double period = static_cast<double>(std::max<Nanoseconds>(runtime, 1)) / periods;
    for (const Quantity& quantity : quantities) {
        ResourceUse use{std::string(quantity.name), quantity.unit, std::vector<double>(periods, NAN),
                        std::vector<double>(periods, NAN)};
        std::vector<double> counts(periods);
        for (const NodeIndex& node : nodes) {
            const std::vector<double> values = in_periods(quantity, node, origin, period);
            for (std::size_t bin = 0; bin < periods; ++bin) {
                if (!std::isnan(values[bin])) {
                    use.mean[bin] =
                        ++counts[bin] == 1 ? values[bin] : use.mean[bin] + (values[bin] - use.mean[bin]) / counts[bin];
                    use.most[bin] = std::fmax(use.most[bin], values[bin]);
                }
            }
        }
        if (std::any_of(use.most.begin(), use.most.end(), [](double value) { return value > 0; })) {
            uses.push_back(std::move(use));
        }
    }
    return uses;
}

} // namespace iosage::iotrace
