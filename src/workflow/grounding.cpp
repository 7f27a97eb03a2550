#include "workflow/grounding.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"

namespace iosage::workflow {
namespace {

using Verdict = CheckedSignal::Verdict;

std::string_view unquoted(std::string_view text) {
    constexpr std::string_view wrapping = " \t\r\n\"'`*()[]";
    text.remove_prefix(std::min(text.find_first_not_of(wrapping), text.size()));
    return text.substr(0, text.find_last_not_of(wrapping) + 1);
}

/// Without a colon or an equals sign, the name is the first word.
std::pair<std::string_view, std::string_view> name_and_value(std::string_view signal) {
    signal = trim(signal);
    const std::size_t sign = signal.find_first_of(":=");
    const std::size_t end = std::min(sign == std::string_view::npos ? signal.find(' ') : sign, signal.size());
    return {unquoted(signal.substr(0, end)), unquoted(signal.substr(std::min(end + 1, signal.size())))};
}

bool begins_with_word(std::string_view text, std::string_view word) {
    return !word.empty() && text.starts_with(word) && (text == word || !is_name_character(text[word.size()]));
}

bool begins_with_any(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return begins_with_word(text, word); });
}

bool says_absent(std::string_view value) {
    return begins_with_any(value, {"absent", "missing", "unknown", "null", "n/a", "not present", "not given",
                                   "not explicitly given", "not provided", "not available", "not measured"});
}

llm::Quantity as_quantity(double number, Unit unit) {
    using Kind = llm::Quantity::Kind;
    switch (unit) {
    case Unit::seconds:
    case Unit::milliseconds:
        return {Kind::seconds, number, unit == Unit::seconds ? 1 : 0.001};
    case Unit::share:
    case Unit::percent:
        return {Kind::percent, number, unit == Unit::share ? 100.0 : 1.0};
    case Unit::kib:
    case Unit::mib:
        return {Kind::bytes, number, static_cast<double>(unit == Unit::kib ? KiB : MiB)};
    case Unit::mib_per_second:
        return {Kind::rate, number, MiB};
    default:
        return {unit == Unit::factor ? Kind::factor : Kind::count, number};
    }
}

std::vector<llm::Quantity> known_metrics(const Snapshot& snapshot) {
    std::vector<llm::Quantity> known;
    for (const Metric& metric : metrics) {
        if (snapshot.has(metric) && metric.unit != Unit::text && metric.unit != Unit::flag) {
            known.push_back(as_quantity(snapshot[metric].number, metric.unit));
        }
    }
    // Only the quotients that mean something: among those of any two metrics, every number would be found.
    const auto add_share = [&](MetricName part, MetricName whole) {
        if (snapshot.has(part) && snapshot[whole].number > 0) {
            known.push_back(as_quantity(snapshot[part].number / snapshot[whole].number, Unit::share));
        }
    };
    add_share("read_bw_mb_s", "peak_storage_bw_mb_s");
    add_share("write_bw_mb_s", "peak_storage_bw_mb_s");
    add_share("compute_time_s", "total_time_s");
    add_share("hot_node_count", "num_nodes");
    if (snapshot.has("read_bw_mb_s") && snapshot.has("write_bw_mb_s")) {
        const double both = snapshot["read_bw_mb_s"].number + snapshot["write_bw_mb_s"].number;
        known.push_back(as_quantity(both, Unit::mib_per_second));
    }
    return known;
}

bool gives_value(const std::string& value, const Reading& reading, Unit unit) {
    if (unit == Unit::text) {
        return begins_with_word(value, lower_case(reading.text));
    }
    if (unit == Unit::flag) {
        return reading.number != 0 ? begins_with_any(value, {"true", "yes", "1"})
                                   : begins_with_any(value, {"false", "no", "0"});
    }
    const std::vector<llm::Quantity> quoted = llm::quantities_in(value);
    if (quoted.empty() || value.starts_with('-')) {
        return false;
    }
    // Only a number that stands alone may have an exponent.
    if (const std::optional<double> number = parse_real(value); number && contains(value, "e")) {
        return llm::states({.number = *number}, as_quantity(reading.number, unit), 0.001);
    }
    return llm::states(quoted.front(), as_quantity(reading.number, unit));
}

/// The names that a field stands for; none if it is not one of the snapshot's names.
std::vector<std::string> names_under(std::string_view field, const Snapshot& snapshot) {
    if (field == "stage" || field == "stage_name" || field == "name") {
        return {snapshot.stage};
    }
    if (field == "workflow" || field == "workflow_name") {
        return {snapshot.workflow};
    }
    return field == "predecessors" || field == "stage_predecessors" ? snapshot.predecessors
                                                                    : std::vector<std::string>();
}

} // namespace

std::string as_identifier(std::string_view name) {
    std::string identifier = lower_case(trim(name));
    std::ranges::replace_if(identifier, [](char c) { return c == ' ' || c == '-' || c == '.'; }, '_');
    return identifier;
}

std::vector<std::string> signals_in(const Node* cited) {
    if (cited == nullptr || cited->type() == Node::Type::null) {
        return {};
    }
    if (cited->type() != Node::Type::table) {
        return cited->texts();
    }
    std::vector<std::string> signals;
    for (const Node& value : cited->members()) {
        if (value.type() == Node::Type::number) {
            signals.push_back(fmt::format("{}: {}", value.key(), value.number()));
        } else if (value.type() == Node::Type::flag) {
            signals.push_back(fmt::format("{}: {}", value.key(), value.flag()));
        } else {
            signals.push_back(
                fmt::format("{}: {}", value.key(), value.type() == Node::Type::null ? "null" : value.text()));
        }
    }
    return signals;
}

std::string field_of(std::string_view signal) {
    std::string name = as_identifier(name_and_value(signal).first);
    if (name == "storage" || name == "shared_storage") {
        return name == "storage" ? "type" : "shared";
    }
    for (const Metric& metric : metrics) {
        for (const std::string_view table : {metric.group, std::string_view("additional_context")}) {
            if (name.ends_with(metric.name) && name == fmt::format("{}_{}", table, metric.name)) {
                return std::string(metric.name);
            }
        }
    }
    return name;
}

CheckedSignal check_signal(std::string_view signal, const Snapshot& snapshot) {
    const std::string field = field_of(signal);
    const std::string value = lower_case(name_and_value(signal).second);
    const auto wrong = [&](const std::string& actual) {
        return CheckedSignal{Verdict::wrong_value,
                             fmt::format("it cites \"{:.80}\", but {} is {}", trim(signal), field, actual)};
    };
    if (const std::vector<std::string> names = names_under(field, snapshot); !names.empty()) {
        const auto named = std::ranges::find_if(
            names, [&](const std::string& name) { return begins_with_word(value, lower_case(name)); });
        return named == names.end() ? wrong(join(names, ", ")) : CheckedSignal{Verdict::holds, field + ": " + *named};
    }
    const Metric* metric = find_metric(field);
    const bool is_known = metric != nullptr && snapshot.has(*metric);
    // Whoever saw the snapshot before it was completed did not see what was worked out.
    if (metric != nullptr && says_absent(value) && (!is_known || !snapshot[*metric].basis.empty())) {
        return {Verdict::holds, field + ": not given"};
    }
    if (!is_known) {
        return {Verdict::unknown_field,
                fmt::format("it cites \"{:.80}\", but the snapshot has no such figure", trim(signal))};
    }
    const std::string actual = plain_value(snapshot, *metric);
    return gives_value(value, snapshot[*metric], metric->unit) ? CheckedSignal{Verdict::holds, field + ": " + actual}
                                                               : wrong(actual);
}

llm::CheckedFigures check_numbers(std::string_view text, const Snapshot& snapshot) {
    // "Near 1" and "1000 Genomes" quote no metric.
    const std::string names =
        fmt::format("0; 1; {} {} {}", snapshot.workflow, snapshot.stage, join(snapshot.predecessors, " "));
    const std::vector<llm::Quantity> in_names = llm::quantities_in(names);
    return llm::check_figures(text, known_metrics(snapshot), [&](const llm::Quantity& claim) {
        return std::ranges::count(in_names, claim.text, &llm::Quantity::text) > 0;
    });
}

} // namespace iosage::workflow
