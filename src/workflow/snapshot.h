#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/workflow/metrics.h"

namespace iosage::workflow {

enum class Origin : std::uint8_t { absent, estimated, measured };
inline constexpr std::array<std::string_view, 3> origin_names{"absent", "estimated", "measured"};

struct Reading {
    Origin origin = Origin::absent;
    /// 0 or 1 for a flag.
    double number = 0;
    std::string text{};
    /// The metrics that it was worked out from, if it was.
    std::vector<MetricName> basis{};
};

/// What is known of one stage. It holds neither an id nor a label, so nothing that judges it can go by those.
class Snapshot {
public:
    std::string workflow;
    std::string stage;
    std::vector<std::string> predecessors;

    [[nodiscard]] const Reading& operator[](MetricName name) const { return readings_[name.place]; }
    [[nodiscard]] bool has(MetricName name) const { return (*this)[name].origin != Origin::absent; }
    [[nodiscard]] std::optional<double> number(MetricName name) const;

    /// An empty or infinite value leaves the metric absent.
    void set(MetricName name, std::optional<double> value, Origin origin = Origin::measured);
    void set_text(MetricName name, std::string text);
    void remove(MetricName name) { readings_[name.place] = {}; }

    /// Adds the metrics that follow from the others, such as a ratio from its two parts.
    void complete();

private:
    /// Only if it is absent and all of `basis` is known. It is no surer than they are.
    void derive(MetricName name, double value, std::vector<MetricName> basis, Origin origin = Origin::measured);

    std::array<Reading, metrics.size()> readings_;
};

/// As a snapshot file has it, to four digits: "0.87", "false", "lustre".
std::string plain_value(const Snapshot& snapshot, MetricName name);
/// With its unit: "87%", "4 KiB".
std::string readable_value(const Snapshot& snapshot, MetricName name);
/// "I/O takes 87% of the time".
std::string phrase_of(const Snapshot& snapshot, MetricName name);

} // namespace iosage::workflow
