#include "workflow/snapshot_file.h"

#include <fmt/format.h>

#include "base/line_reader.h"
#include "base/node.h"
#include "base/text.h"

namespace iosage::workflow {
namespace {

constexpr int layout_version = 1;

constexpr auto groups =
    std::to_array<std::string_view>({"stage", "execution", "io_metrics", "resource_utilization", "storage"});

std::optional<double> flag_in(const Node& value) {
    if (value.type() == Node::Type::number) {
        return value.number(0, 1);
    }
    const std::string word = value.type() == Node::Type::text ? lower_case(trim(value.text())) : "";
    return word == "true" || (word != "false" && value.flag()) ? 1 : 0;
}

std::optional<double> number_in(const Node& value) {
    if (value.type() != Node::Type::text) {
        return value.number(0, 1e18);
    }
    const std::string word = lower_case(trim(value.text()));
    if (word.empty() || word == "-" || word == "na" || word == "nan" || word == "n/a" || word == "unknown") {
        return std::nullopt;
    }
    const std::optional<double> number = parse_real(word);
    if (!number || *number < 0) {
        throw value.error("this is not a number of 0 or more", "give it without a unit, or leave it out");
    }
    return number;
}

/// Other tools may add fields of their own, so only a near miss is refused.
void refuse_typing_error(const Node& value, std::string_view name) {
    for (const Metric& metric : metrics) {
        if (name.size() > 8 && edit_distance(name, metric.name) == 1) {
            throw value.error("there is no such figure", fmt::format("if you mean {}, write that", metric.name));
        }
    }
}

void read_metric(const Node& value, Snapshot& snapshot) {
    const std::string name = lower_case(trim(value.key()));
    const Metric* metric = find_metric(name);
    if (metric == nullptr) {
        refuse_typing_error(value, name);
        return;
    }
    if (value.type() == Node::Type::null) {
        return;
    }
    if (metric->unit == Unit::text) {
        snapshot.set_text(*metric, lower_case(trim(value.text())));
    } else {
        snapshot.set(*metric, metric->unit == Unit::flag ? flag_in(value) : number_in(value));
    }
    // A cache can carry a rate past its peak, but no part of a time or a volume is greater than the whole.
    if (metric->unit == Unit::share && !contains(name, "util") && snapshot.number(*metric) > 1.05) {
        throw value.error("this share is above 1", "give 87% as 0.87");
    }
}

std::string name_in(const Node* table) {
    const Node* name = table != nullptr && table->type() == Node::Type::table ? table->find("name") : table;
    return name == nullptr || name->type() == Node::Type::null ? "" : name->text();
}

StoredSnapshot read_snapshot(const Node& root) {
    if (const Node* version = root.find("schema_version");
        version != nullptr && version->type() == Node::Type::number && version->number() > layout_version) {
        throw version->error(fmt::format("the snapshot has version {}, and this IOSage reads up to {}",
                                         version->number(), layout_version),
                             "use a newer IOSage");
    }
    StoredSnapshot stored;
    Snapshot& snapshot = stored.snapshot;
    for (const Node& member : root.members()) {
        if (member.type() != Node::Type::table) {
            read_metric(member, snapshot);
        } else if (member.key() == "annotation") {
            stored.annotation = {member.text_or("bottleneck", ""), member.texts_or_none("key_signals")};
        } else if (member.key() != "workflow") {
            std::ranges::for_each(member.members(), [&](const Node& value) { read_metric(value, snapshot); });
        }
    }
    const Node* stage = root.find("stage");
    if (stage == nullptr && std::ranges::none_of(metrics, [&](const Metric& metric) {
            return metric.unit != Unit::text && snapshot.has(metric);
        })) {
        throw root.error("this is not a stage snapshot: it has no stage and none of the figures",
                         "docs/workflow-snapshots.md shows the layout");
    }
    snapshot.workflow = name_in(root.find("workflow"));
    snapshot.stage = name_in(stage);
    if (stage != nullptr && stage->type() == Node::Type::table) {
        snapshot.predecessors = stage->texts_or_none("predecessors");
    }
    for (const std::string& name : root.texts_or_none("estimated")) {
        if (const Metric* metric = find_metric(name); metric != nullptr && metric->unit != Unit::text) {
            snapshot.set(*metric, snapshot.number(*metric), Origin::estimated);
        }
    }
    if (const Node* id = root.find("id"); id != nullptr && id->type() != Node::Type::null) {
        stored.id = id->type() == Node::Type::number ? fmt::format("{}", id->number()) : id->text();
    }
    return stored;
}

bool is_one_per_line(std::string_view text) {
    const std::string_view first = trim(text.substr(0, text.find('\n')));
    return first.starts_with('{') && first.ends_with('}') &&
           std::ranges::count(first, '{') == std::ranges::count(first, '}');
}

void write_tables(JsonWriter& json, const Snapshot& snapshot) {
    std::vector<std::string_view> estimated;
    json.key("workflow").begin_object().field("name", snapshot.workflow).end_object();
    for (const std::string_view group : groups) {
        json.key(group).begin_object();
        if (group == "stage") {
            json.field("name", snapshot.stage).field("predecessors", snapshot.predecessors);
        }
        for (const Metric& metric : metrics) {
            if (metric.group == group && snapshot.has(metric)) {
                write_reading(json.key(metric.name), snapshot, metric);
                if (snapshot[metric].origin == Origin::estimated) {
                    estimated.push_back(metric.name);
                }
            }
        }
        json.end_object();
    }
    json.field("estimated", estimated);
}

} // namespace

std::vector<StoredSnapshot> read_snapshots(std::string_view bytes, const std::string& source) {
    const std::string text = normalise_text(bytes, source);
    std::vector<StoredSnapshot> snapshots;
    if (is_one_per_line(trim(text))) {
        std::size_t number = 0;
        for (const std::string_view line : split(text, '\n')) {
            if (++number; !trim(line).empty()) {
                snapshots.push_back(read_snapshot(parse_json(line, fmt::format("{}:{}", source, number))));
            }
        }
        return snapshots;
    }
    const Node root = parse_json(text, source);
    if (root.type() != Node::Type::list) {
        return {read_snapshot(root)};
    }
    std::ranges::transform(root.items(), std::back_inserter(snapshots), read_snapshot);
    if (snapshots.empty()) {
        throw root.error("the list holds no snapshot", "check the file");
    }
    return snapshots;
}

void write_reading(JsonWriter& json, const Snapshot& snapshot, MetricName name) {
    const Reading& reading = snapshot[name];
    if (!snapshot.has(name)) {
        json.null();
    } else if (name.metric().unit == Unit::text) {
        json.value(reading.text);
    } else if (name.metric().unit == Unit::flag) {
        json.value(reading.number != 0);
    } else {
        json.value(reading.number);
    }
}

void write_snapshot(JsonWriter& json, const Snapshot& snapshot) {
    write_tables(json.begin_object(), snapshot);
    json.end_object();
}

std::string snapshot_line(const Snapshot& snapshot) {
    std::string line;
    JsonWriter json(line, JsonWriter::Layout::one_line);
    write_tables(json.begin_object().field("schema_version", layout_version), snapshot);
    json.end_object();
    return line + '\n';
}

} // namespace iosage::workflow
