#include <cmath>

#include "base/text.h"
#include "core/summarise/scan.h"
#include "explore/report/exploration_report.h"

namespace iosage::explore {
namespace {

using sqlite::Value;

/// Without the digits that only sums of binary fractions bring.
Value number(std::optional<double> value, bool is_known = true) {
    return value && is_known ? Value(std::round(*value * 1e9) / 1e9) : Value();
}

Value count(double value, bool is_known = true) {
    return is_known ? Value(value) : Value();
}

Value count(std::size_t value, bool is_known = true) {
    return count(static_cast<double>(value), is_known);
}

Value text(std::string_view value) {
    return value.empty() ? Value() : Value(std::string(value));
}

Row with_totals(Row row, const Workload& workload, const Totals& totals) {
    const bool metadata = workload.knows_metadata;
    const bool timed = workload.knows_durations;
    row.insert(row.end(), {{"seconds", number(totals.seconds(), timed)},
                           {"slowest_seconds", number(totals.slowest_seconds, timed)},
                           {"calls", totals.calls()},
                           {"files", count(totals.files)},
                           {"processes", count(totals.processes)},
                           {"reads", totals.reads.calls},
                           {"bytes_read", totals.reads.bytes},
                           {"read_seconds", number(totals.reads.seconds, timed)},
                           {"writes", totals.writes.calls},
                           {"bytes_written", totals.writes.bytes},
                           {"write_seconds", number(totals.writes.seconds, timed)},
                           {"metadata_calls", count(totals.metadata.calls, metadata)},
                           {"metadata_seconds", number(totals.metadata.seconds, timed && metadata)},
                           {"syncs", count(totals.syncs.calls, metadata && (timed || totals.syncs.calls > 0))},
                           {"sync_seconds", number(totals.syncs.seconds, timed && metadata && workload.events)},
                           {"small_reads", totals.small_reads.calls},
                           {"small_writes", totals.small_writes.calls},
                           {"random_calls", count(totals.random.calls, workload.knows_order)}});
    return row;
}

} // namespace

Row workload_row(const Exploration& exploration) {
    const Workload& workload = exploration.workload;
    const Overlap overlap = workload.overlap.value_or(Overlap());
    const bool computes = workload.overlap.has_value();
    return with_totals({{"source", workload.source},
                        {"format", workload.format},
                        {"program", text(workload.program)},
                        {"selection", text(exploration.selection)},
                        {"runtime_seconds", number(workload.runtime_seconds)},
                        {"events", count(workload.events.value_or(0), workload.events.has_value())},
                        {"job_processes", count(workload.processes)},
                        {"threads", count(workload.threads, workload.events.has_value())},
                        {"nodes", count(workload.nodes, workload.nodes > 0)},
                        {"applications", count(workload.applications, workload.applications > 0)},
                        {"shared_files", count(workload.shared_files)},
                        {"bin_seconds", number(exploration.bin_seconds)},
                        {"period_seconds", number(exploration.phases.period_seconds)},
                        {"compute_seconds", number(overlap.compute_seconds, computes)},
                        {"busy_seconds", number(overlap.io_seconds, computes)},
                        {"unoverlapped_seconds", number(overlap.unoverlapped_seconds, computes)},
                        {"slowest_unoverlapped_seconds", number(overlap.slowest_unoverlapped_seconds, computes)}},
                       workload, workload.totals);
}

Row subject_row(const Workload& workload, const Subject& subject) {
    const bool timed = workload.knows_durations;
    return with_totals({{"name", subject.name},
                        {"level", text(timed ? name_of(subject.level) : "")},
                        {"lost_seconds", number(subject.lost_seconds, timed)},
                        {"slope", number(subject.slope)},
                        {"angle", number(subject.angle)},
                        {"costliest_call", text(timed ? subject.costliest_call : "")},
                        {"findings", text(join(subject.findings, " "))}},
                       workload, subject.totals);
}

Row finding_row(const Workload& workload, const Bottleneck& finding) {
    return with_totals({{"id", finding.id},
                        {"title", finding.title},
                        {"level", text(name_of(finding.level))},
                        {"pattern", text(finding.reasons.empty() ? "" : finding.reasons[0].pattern)},
                        {"lost_seconds", number(finding.lost_seconds)},
                        {"share_of_run", number(finding.share_of_run)},
                        {"angle", number(finding.angle)},
                        {"when", text(finding.when)}},
                       workload, finding.totals);
}

Row reason_row(const Reason& reason) {
    return {{"rule", reason.rule},
            {"text", reason.text},
            {"pattern", text(reason.pattern)},
            {"change", text(reason.change)}};
}

Row phase_row(const Phase& phase) {
    return {{"start_seconds", number(phase.start)},
            {"end_seconds", number(phase.end)},
            {"bytes_read", phase.bytes_read},
            {"bytes_written", phase.bytes_written},
            {"processes", count(phase.processes)}};
}

Row straggler_row(const Straggler& straggler) {
    return {{"process", straggler.process},
            {"phases", count(straggler.phases)},
            {"late_seconds", number(straggler.late_seconds)}};
}

Row size_row(const Workload& workload, std::size_t bin) {
    return {{"up_to_bytes", bin < size_bin_edges.size() ? Value(static_cast<double>(size_bin_edges[bin])) : Value()},
            {"reads", workload.read_sizes[bin]},
            {"writes", workload.write_sizes[bin]}};
}

} // namespace iosage::explore
