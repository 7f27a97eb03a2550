#include "workflow/scoring/selection.h"

#include <fmt/format.h>

#include <set>

#include "base/error.h"
#include "base/text.h"

namespace iosage::workflow {

Subset subset_named(std::string_view text) {
    const std::string word = lower_case(trim(text));
    if (word == "odd" || word == "even") {
        return Subset{.parity = word == "odd" ? 1 : 0};
    }
    const std::vector<std::string_view> ends = split(word, '-');
    const auto first = parse_unsigned(ends.front());
    const auto last = ends.back().empty() ? Subset().last : parse_unsigned(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
        throw usage_error(fmt::format("--only cannot be \"{}\"", text), "use odd, even, or a range such as 1-50");
    }
    return {*first, *last};
}

std::uint64_t number_of(std::string_view id, std::size_t position) {
    constexpr std::string_view digits = "0123456789";
    id = id.substr(0, id.find_last_of(digits) + 1);
    return parse_unsigned(id.substr(id.find_last_not_of(digits) + 1)).value_or(position);
}

std::vector<MetricName> optional_metrics(const std::vector<StoredSnapshot>& snapshots) {
    const auto labels_with = [&](const auto& is_wanted) {
        std::set<std::string_view> labels;
        for (const StoredSnapshot& stored : snapshots) {
            if (stored.annotation && is_wanted(stored.snapshot)) {
                labels.insert(stored.annotation->bottleneck);
            }
        }
        return labels.size();
    };
    const std::size_t all = labels_with([](const Snapshot& /*any*/) { return true; });
    std::vector<MetricName> optional;
    std::ranges::copy_if(metrics, std::back_inserter(optional), [&](const Metric& metric) {
        return 2 * labels_with([&](const Snapshot& snapshot) { return snapshot.has(metric); }) <= all;
    });
    return optional;
}

} // namespace iosage::workflow
