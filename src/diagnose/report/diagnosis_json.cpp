#include <cmath>

#include "diagnose/report/diagnosis_report.h"
#include "render/render.h"

namespace iosage::diagnose {
namespace {

using Layout = JsonWriter::Layout;

/// Further digits would only be noise to compare and to read.
std::optional<double> rounded(std::optional<double> value, double steps) {
    return value ? std::optional(std::round(*value * steps) / steps) : std::nullopt;
}

void write_finding(JsonWriter& json, const detect::Finding& finding, bool has_durations) {
    json.begin_object()
        .field("id", finding.id)
        .field("kind", detect::finding_kind_names[static_cast<std::size_t>(finding.kind)]);
    json.field("pattern", finding.pattern).field("title", finding.title);
    json.key("files").begin_array(Layout::one_line);
    for (const detect::NamedFiles& files : finding.files) {
        json.value(files.pattern);
    }
    json.end_array()
        .field("file_count", finding.members.size())
        .field("bytes", finding.behaviour.amounts[detect::Amount::bytes]);
    json.field("ranks", finding.behaviour.leading_ranks).field("rank_count", finding.behaviour.active_ranks);
    json.field("storage_targets", finding.storage_targets).key("file_system").begin_object(Layout::one_line);
    json.field("kind", name_of(finding.place.kind)).field("mount", render::or_null(finding.place.mount));
    json.field("stripe_count", finding.place.stripe_count).field("stripe_size", finding.place.stripe_size).end_object();
    json.field("seconds", has_durations ? std::optional(finding.seconds) : std::nullopt);
    json.field("saving_seconds", has_durations ? std::optional(finding.saving_seconds) : std::nullopt);
    write_speedup_json(json, finding.speedup);
    json.field("max_speedup", finding.max_speedup).field("symptom_of", render::or_null(finding.symptom_of));
    json.field("slow_ranks", finding.slow_ranks).field("slow_nodes", finding.slow_nodes).key("data_set");
    if (const auto& set = finding.data_set) {
        json.begin_object(Layout::one_line).field("name", set->name).field("chunk", set->chunk);
        json.field("asks_for_collective", set->asks_for_collective).field("shape", set->shape);
        json.field("filters", set->filters).field("cache_bytes", set->cache_bytes).field("accessed", set->accessed);
        json.field("amplification", set->accessed.empty() ? std::nullopt : rounded(set->amplification(), 1e2))
            .end_object();
    } else {
        json.null();
    }
    json.field("library", render::or_null(finding.library));
    json.field("library_cause", render::or_null(name_of(finding.library_cause)));
    json.field("unseen_cost", render::or_null(finding.unseen_cost));
    json.field("worth_changing", finding.worth_changing).field("related", finding.related);
    json.field("when", render::or_null(finding.when));
    json.field("by_design", render::or_null(finding.by_design));
    json.key("call_sites").begin_array();
    for (const detect::CallSite& site : finding.call_sites) {
        json.begin_object(Layout::one_line).field("file", site.file);
        json.field("line", site.line > 0 ? std::optional(site.line) : std::nullopt)
            .field("function", render::or_null(site.function));
        json.field("text", render::or_null(site.text)).field("share", rounded(site.share, 1e3));
        json.field("sets_layout", site.sets_layout).end_object();
    }
    json.end_array().key("evidence").begin_array();
    for (const detect::Evidence& evidence : finding.evidence) {
        json.begin_object(Layout::one_line)
            .field("text", evidence.text)
            .field("feature", render::or_null(evidence.feature));
        json.field("value", rounded(evidence.value, 1e4)).field("healthy_value", rounded(evidence.healthy_value, 1e4));
        json.field("contribution", rounded(evidence.contribution, 1e4)).end_object();
    }
    json.end_array().end_object();
}

void write_rest_json(JsonWriter& json, const detect::Diagnosis& diagnosis) {
    json.key("rest_of_run");
    if (const auto& rest = diagnosis.rest_of_run) {
        json.begin_object(Layout::one_line).field("computing", rest->computing).field("mpi", rest->in_mpi);
        json.field("waiting", rest->waiting).field("tracing", rest->tracing).end_object();
    } else {
        json.null();
    }
    json.key("commands").begin_array();
    for (const detect::CommandTime& time : diagnosis.commands) {
        json.begin_object(Layout::one_line)
            .field("command", time.command)
            .field("file", render::or_null(time.place.file));
        json.field("line", time.place.line > 0 ? std::optional(time.place.line) : std::nullopt);
        json.field("runs", time.runs).field("seconds", time.seconds).end_object();
    }
    json.end_array();
}

void write_peers_json(JsonWriter& json, const std::optional<Peers>& peers) {
    if (!peers) {
        json.null();
        return;
    }
    constexpr std::array<std::string_view, 3> kinds{"application_and_size", "application", "size"};
    json.begin_object().field("jobs", peers->jobs);
    json.field("chosen_by",
               peers->jobs > 0 ? std::optional(kinds[static_cast<std::size_t>(peers->kind)]) : std::nullopt);
    json.field("throughput", peers->throughput).field("median_throughput", peers->median_throughput);
    json.field("faster_than", peers->faster_than).field("io_share", peers->io_share);
    json.field("median_io_share", peers->median_io_share).key("patterns").begin_object();
    for (const auto& [pattern, share] : peers->pattern_shares) {
        json.field(pattern, share);
    }
    json.end_object().end_object();
}

} // namespace

void write_job_json(JsonWriter& json, const detect::JobSummary& job) {
    json.begin_object()
        .field("source", job.source)
        .field("program", render::or_null(job.program))
        .field("command", render::or_null(job.command));
    json.field("id", job.id).field("start_time", job.start_time).field("processes", job.processes);
    json.field("runtime_seconds", job.runtime_seconds).field("io_seconds", job.io_seconds);
    json.field("bytes_read", job.bytes_read).field("bytes_written", job.bytes_written);
    json.field("files", job.files).field("complete", job.is_complete).end_object();
}

void write_diagnosis_json(JsonWriter& json, const JobReport& report) {
    const detect::Diagnosis& diagnosis = report.diagnosis;
    json.begin_object().field("schema_version", render::schema_version).key("job");
    write_job_json(json, diagnosis.job);
    json.field("verdict", name_of(diagnosis.verdict));
    write_budget_json(json, diagnosis.budget);
    write_rest_json(json, diagnosis);
    if (const auto& projection = diagnosis.projection) {
        json.key("as_on").begin_object(Layout::one_line).field("mount", projection->storage.mount);
        json.field("kind", name_of(storage_kind(projection->storage.type)))
            .field("measured_runtime_seconds", projection->measured_runtime_seconds);
        json.field("measured_io_seconds", projection->measured_io_seconds).end_object();
    } else {
        json.key("as_on").null();
    }
    json.field("detector", diagnosis.detector).field("threshold", diagnosis.threshold).key("patterns").begin_object();
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        json.key(pattern.name).begin_object(Layout::one_line);
        json.field("probability", rounded(pattern.probability, 1e6)).field("detected", pattern.detected).end_object();
    }
    json.end_object().key("findings").begin_array();
    for (const detect::Finding& finding : diagnosis.findings) {
        write_finding(json, finding, diagnosis.job.has_durations);
    }
    json.end_array().key("references").begin_array();
    for (const detect::Reference& reference : diagnosis.references) {
        json.begin_object(Layout::one_line).field("mount", reference.mount).field("kind", name_of(reference.kind));
        json.field("probe_time", reference.probe_time)
            .field("bytes", reference.bytes)
            .field("seconds", reference.seconds);
        json.field("probe_host", reference.probe_host).field("probe_is_smaller", reference.is_probe_smaller);
        json.field("reference_seconds", reference.reference_seconds).end_object();
    }
    json.end_array();
    write_advice_json(json, report);
    write_peers_json(json.key("peers"), report.peers);
    json.field("warnings", diagnosis.warnings).end_object();
}

} // namespace iosage::diagnose
