#include "explore/report/character_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/units.h"

namespace iosage::explore {
namespace {

using Layout = JsonWriter::Layout;

constexpr std::size_t most_rows = 8;
constexpr std::size_t most_named_calls = 5;
constexpr std::array<std::string_view, 3> load_names{"less", "same", "more"};

double rounded(double value) {
    return std::round(value * 1e6) / 1e6;
}

} // namespace

void write_first_node(JsonWriter& json, const std::optional<FirstNode>& node) {
    if (!node) {
        json.null();
        return;
    }
    json.begin_object(Layout::one_line).field("name", node->name);
    json.field("load", load_names[static_cast<std::size_t>(node->load)]);
    json.field("calls", node->calls).field("bytes", node->bytes);
    json.field("usual_calls", node->usual_calls).field("usual_bytes", node->usual_bytes);
    json.field("own_calls", node->own_calls).end_object();
}

std::string sparkline(std::span<const double> counts, bool fills_width) {
    constexpr std::size_t width = 32;
    constexpr std::array<std::string_view, 9> marks{"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const std::vector<double> sums = coarsened(counts, width);
    std::string line;
    const std::size_t length = fills_width && !sums.empty() ? width : sums.size();
    for (std::size_t place = 0; place < length; ++place) {
        const double sum = sums[place * sums.size() / length];
        line += marks[sum > 0 ? static_cast<std::size_t>(std::ceil(sum / std::ranges::max(sums) * 8)) : 0];
    }
    return line;
}

std::string name_of(const NodeGroup& group) {
    return group.nodes == 1 ? group.first : fmt::format("{} to {}", group.first, group.last);
}

std::string describe(const FirstNode& node) {
    constexpr std::array<std::string_view, 3> loads{"less than", "about as much as", "more than"};
    std::string text =
        fmt::format("The first node, {}, does {} the others: {} and {}, against a median of {} and {}.", node.name,
                    loads[static_cast<std::size_t>(node.load)], format_count(node.calls, "call"),
                    format_bytes(node.bytes), format_count(node.usual_calls), format_bytes(node.usual_bytes));
    if (!node.own_calls.empty()) {
        const auto named = std::span(node.own_calls).first(std::min(node.own_calls.size(), most_named_calls));
        text += fmt::format(" It makes far more calls of {}{}.", join(named, ", "),
                            named.size() < node.own_calls.size() ? " and others" : "");
    }
    return text;
}

std::string describe(const Resemblance& resemblance) {
    const Resemblance::Candidate& nearest = resemblance.candidates.at(0);
    if (!resemblance.application()) {
        return fmt::format("It resembles none of the labelled applications. The nearest run, {}, is at a distance of "
                           "{:.2f}, beyond the limit of {:.2f}.",
                           nearest.run, nearest.distance, resemblance.limit);
    }
    std::string text = fmt::format("It resembles {}. The run {} is at a distance of {:.2f}, within the limit of {:.2f}",
                                   nearest.application, nearest.run, nearest.distance, resemblance.limit);
    if (resemblance.candidates.size() > 1) {
        text += fmt::format("; next is {}, at {:.2f}", resemblance.candidates[1].application,
                            resemblance.candidates[1].distance);
    }
    return text + '.';
}

void write_character(render::Document& page, const Characterisation& character) {
    if (character.calls.empty()) {
        return;
    }
    const auto shown = std::span(character.calls).first(std::min(character.calls.size(), most_rows));
    page.heading("Calls over time", shown.size() < character.call_count
                                        ? fmt::format("the {} most frequent of {}", shown.size(), character.call_count)
                                        : "");
    render::Table table{{"call", "start to end", "when", "calls"}, {}, 3};
    for (const auto& [call, whole, by_node] : shown) {
        table.rows.push_back({call, sparkline(whole.counts), describe(whole.rhythm), format_count(whole.calls)});
    }
    page.table(table);
    if (character.first_node) {
        page.paragraph(describe(*character.first_node));
    }
}

void write_series_fields(JsonWriter& json, const TimeSeries& series) {
    const Rhythm& rhythm = series.rhythm;
    const bool is_known = rhythm.kind != Rhythm::Kind::unknown;
    const auto if_known = [&](double value) { return is_known ? std::optional(rounded(value)) : std::nullopt; };
    json.field("calls", series.calls);
    json.field("timing", is_known ? std::optional(name_of(rhythm.kind)) : std::nullopt);
    json.field("when", is_known ? std::optional(describe(rhythm)) : std::nullopt);
    json.field("period_seconds", rhythm.period_seconds ? if_known(*rhythm.period_seconds) : std::nullopt);
    json.field("start_share", if_known(rhythm.start_share)).field("end_share", if_known(rhythm.end_share));
    json.field("counts", series.counts);
}

void write_character_json(JsonWriter& json, const Characterisation* character) {
    if (character == nullptr) {
        json.null();
        return;
    }
    json.begin_object().field("bin_seconds", character->bin_seconds).field("call_count", character->call_count);
    json.key("nodes").begin_array();
    for (const NodeGroup& group : character->nodes) {
        json.begin_object(Layout::one_line).field("name", name_of(group)).field("nodes", group.nodes).end_object();
    }
    write_first_node(json.end_array().key("first_node"), character->first_node);
    json.key("calls").begin_array();
    for (const CallSeries& call : character->calls) {
        write_series_fields(json.begin_object().field("name", call.call), call.whole);
        json.key("by_node").begin_array();
        for (const TimeSeries& series : call.by_node) {
            write_series_fields(json.begin_object(Layout::one_line), series);
            json.end_object();
        }
        json.end_array().end_object();
    }
    json.end_array().end_object();
}

void write_resemblance_json(JsonWriter& json, const Resemblance* resemblance) {
    if (resemblance == nullptr) {
        json.null();
        return;
    }
    json.begin_object().field("application", resemblance->application()).field("limit", rounded(resemblance->limit));
    json.key("candidates").begin_array();
    for (const Resemblance::Candidate& candidate : resemblance->candidates) {
        json.begin_object(Layout::one_line).field("application", candidate.application).field("runs", candidate.runs);
        json.field("nearest_run", candidate.run).field("distance", rounded(candidate.distance)).end_object();
    }
    json.end_array().end_object();
}

} // namespace iosage::explore
