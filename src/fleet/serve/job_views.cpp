#include <algorithm>

#include "base/json_writer.h"
#include "base/node.h"
#include "fleet/serve/http.h"
#include "fleet/serve/views.h"
#include "render/render.h"

namespace iosage::serve {
namespace {

using Layout = JsonWriter::Layout;

void write_summary(JsonWriter& json, const Snapshot& snapshot, std::uint32_t place) {
    const JobIndex& index = *snapshot.index;
    const JobIndex::Job& job = index.jobs[place];
    json.field("key", job.key_text()).field("job_id", job.id < 0 ? std::nullopt : std::optional(job.id));
    json.field("user", render::or_null(index.users[job.user]));
    json.field("application", render::or_null(index.applications[job.application]));
    json.field("start_time", job.start_time).field("processes", job.processes).field("bytes", job.bytes);
    json.field("throughput", job.throughput).field("recoverable_seconds", job.recoverable_seconds);
    json.field("cluster", snapshot.clusters ? snapshot.clusters->node_at(place) : std::nullopt);
}

/// For each node, how many of the jobs it and its descendants hold.
std::vector<std::size_t> count_by_node(const Clusters& clusters, const std::vector<std::uint32_t>& places) {
    const fleet::Clustering& clustering = clusters.clustering;
    std::vector<std::size_t> counts(clustering.tree.size());
    std::uint32_t row = 0;
    for (const std::uint32_t place : places) {
        while (row < clusters.places.size() && clusters.places[row] < place) {
            ++row;
        }
        if (row < clusters.places.size() && clusters.places[row] == place) {
            ++counts[clustering.node_of(row)];
        }
    }
    for (std::size_t node = counts.size(); node-- > 0;) {
        if (const auto parent = clustering.tree[node].parent) {
            counts[*parent] += counts[node];
        }
    }
    return counts;
}

void write_finding(JsonWriter& json, const Node& finding, const std::vector<detect::Card>& cards, bool hides) {
    const std::string& id = finding.at("id").text();
    json.begin_object().field("id", id).field("title", finding.at("title").text());
    for (const char* name : {"probability", "seconds", "max_speedup", "expected_speedup"}) {
        // A store keeps the rows of earlier scans, which may have no forecast.
        const Node* number = finding.find(name);
        json.field(name, number == nullptr || number->type() == Node::Type::null ? std::nullopt
                                                                                 : std::optional(number->number()));
    }
    json.field("worth_changing", finding.at("worth_changing").flag());
    json.field("evidence", finding.texts_or_none("evidence"));
    json.field("files", hides ? std::vector<std::string>() : finding.texts_or_none("files"));
    const auto card = std::ranges::find(cards, id, &detect::Card::name);
    json.field("change", render::or_null(card == cards.end() ? std::string_view() : card->change));
    json.field("not_when", card == cards.end() ? std::vector<std::string>() : card->not_when).end_object();
}

} // namespace

std::string jobs_json(const Snapshot& snapshot, const std::vector<std::uint32_t>& selected,
                      const std::vector<std::uint32_t>& page) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object().field("total", selected.size());
    json.field("by_cluster",
               snapshot.clusters ? std::optional(count_by_node(*snapshot.clusters, selected)) : std::nullopt);
    json.key("jobs").begin_array();
    for (const std::uint32_t place : page) {
        write_summary(json.begin_object(), snapshot, place);
        json.end_object();
    }
    json.end_array().end_object();
    return text;
}

std::string job_json(const Snapshot& snapshot, const fleet::Store& store, std::uint32_t place,
                     const std::vector<detect::Card>& cards) {
    enum {
        source,
        runtime,
        io_seconds,
        bytes_read,
        bytes_written,
        complete,
        diagnosis,
        verdict,
        least,
        most,
        unexplained,
        budget
    };
    auto row =
        store.database().query("SELECT source, runtime_seconds, io_seconds, bytes_read, bytes_written, "
                               "complete, diagnosis, verdict, least_recoverable_seconds, most_recoverable_seconds, "
                               "unexplained_seconds, time_budget FROM jobs LEFT JOIN details USING (key) WHERE key = ?",
                               {std::string(snapshot.index->jobs[place].key_text())});
    if (!row.next()) {
        throw Refusal{404, "this job has left the store since the dashboard started"};
    }
    const bool hides = snapshot.aliases->hides();
    std::string text;
    JsonWriter json(text, Layout::one_line);
    write_summary(json.begin_object(), snapshot, place);
    json.field("source", render::or_null(hides ? std::string_view() : row.text(source)));
    json.field("runtime_seconds", row.number(runtime)).field("io_seconds", row.number(io_seconds));
    json.field("bytes_read", row.number(bytes_read)).field("bytes_written", row.number(bytes_written));
    json.field("complete", row.is_null(complete) ? std::nullopt : std::optional(row.integer(complete) != 0));
    json.field("verdict", render::or_null(row.text(verdict))).field("unexplained_seconds", row.number(unexplained));
    json.field("least_recoverable_seconds", row.number(least)).field("most_recoverable_seconds", row.number(most));
    json.key("time_budget").begin_array();
    std::string_view lines = row.text(budget);
    while (const auto line = fleet::take_seconds(lines)) {
        json.begin_object().field("cause", line->name).field("seconds", line->seconds).end_object();
    }
    json.end_array();
    if (row.is_null(diagnosis)) {
        json.key("diagnosis").null().end_object();
        return text;
    }
    const Node stored = parse_json(row.text(diagnosis), store.name());
    json.key("diagnosis").begin_object().key("findings").begin_array();
    for (const Node& finding : stored.at("findings").items()) {
        write_finding(json, finding, cards, hides);
    }
    json.end_array().field("warnings", hides ? std::vector<std::string>() : stored.texts_or_none("warnings"));
    json.end_object().end_object();
    return text;
}

} // namespace iosage::serve
