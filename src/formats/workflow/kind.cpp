#include <algorithm>

#include "base/text.h"
#include "formats/workflow/json_walk.h"
#include "formats/workflow/metrics.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/table_reader.h"

namespace iosage::workflow {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_among(std::string_view name, Names names) {
    return std::ranges::find(names, name) != names.end();
}

std::ptrdiff_t count_among(std::span<const std::string> found, Names names) {
    return std::ranges::count_if(found, [&](const std::string& name) { return is_among(name, names); });
}

bool is_nextflow_header(std::span<const std::string> names) {
    const std::ptrdiff_t telling =
        count_among(names, {"task_id", "native_id", "realtime", "%cpu", "peak_rss", "peak_vmem", "rchar", "wchar",
                            "syscr", "syscw", "vol_ctxt", "inv_ctxt", "error_action"});
    // Other tables have some of these too.
    const std::ptrdiff_t common = count_among(
        names, {"hash",     "process",  "tag",       "name",       "status",     "exit",   "submit",  "start",
                "complete", "duration", "cpus",      "memory",     "disk",       "time",   "attempt", "queue",
                "workdir",  "scratch",  "hostname",  "module",     "container",  "script", "env",     "%mem",
                "rss",      "vmem",     "cpu_model", "read_bytes", "write_bytes"});
    const std::ptrdiff_t known = telling + common;
    const std::ptrdiff_t others = std::ssize(names) - count_among(names, {""}) - known;
    if (telling == 0) {
        return others == 0 && count_among(names, {"name", "process"}) > 0 &&
               (known >= 3 || count_among(names, {"duration"}) > 0);
    }
    return (known >= 2 && known > others) || (telling >= 2 && common >= 2);
}

bool consists_of(std::string_view text, std::string_view signs) {
    return std::ranges::all_of(text, [&](char c) { return is_letter(c) || is_digit(c) || contains(signs, {&c, 1}); });
}

Fit nextflow_fit(std::string_view column, std::string_view cell) {
    const auto fit_if = [](bool fits) { return fits ? Fit::yes : Fit::no; };
    if (is_among(column, {"name", "process"})) {
        const std::string_view process = cell.ends_with(')') ? trim(cell.substr(0, cell.find('('))) : cell;
        return fit_if(!process.empty() && !is_digit(process[0]) && process != "-" && consists_of(process, "_:-."));
    }
    if (cell.empty() || is_unknown(cell)) {
        return cell.empty() ? Fit::unknown : Fit::yes;
    }
    if (is_among(column, {"native_id", "scratch", "queue", "hostname", "error_action"})) {
        return consists_of(cell, "_-./:,@$[]") ? Fit::unknown : Fit::no;
    }
    if (is_among(column, {"hash", "workdir"})) {
        return fit_if(contains(cell, "/"));
    }
    if (column == "status") {
        return fit_if(std::ranges::all_of(cell, is_letter));
    }
    const bool is_metric =
        is_among(column, {"task_id", "exit",  "submit", "start",    "complete",   "duration",    "realtime",
                          "%cpu",    "%mem",  "rss",    "vmem",     "peak_rss",   "peak_vmem",   "rchar",
                          "wchar",   "syscr", "syscw",  "cpus",     "read_bytes", "write_bytes", "attempt",
                          "memory",  "disk",  "time",   "vol_ctxt", "inv_ctxt"});
    return is_metric ? fit_if(is_digit(cell[0]) && consists_of(cell, " .,:-+/%\u00A0")) : Fit::unknown;
}

bool is_snakemake_header(std::span<const std::string> names) {
    const std::ptrdiff_t telling = count_among(names, {"h:m:s", "max_uss", "max_pss", "io_in", "io_out", "mean_load"});
    const std::ptrdiff_t common = count_among(names, {"s", "max_rss", "max_vms", "cpu_time", "jobid", "rule_name",
                                                      "wildcards", "params", "threads", "resources", "input_size_mb"});
    const std::ptrdiff_t known = telling + common;
    const bool is_timed =
        count_among(names, {"s"}) == 1 && count_among(names, {"max_rss", "cpu_time", "rule_name"}) > 0;
    return telling >= 4 || (known >= 2 && known * 2 > std::ssize(names) && (telling > 0 || is_timed));
}

/// Judges by the keys of the first table, which is the document or the first item of its list.
class JsonSigns final : public JsonWalk {
public:
    explicit JsonSigns(const InputFile& file) {
        try {
            walk(file);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::io) {
                throw;
            }
            is_damaged_ = true;
        }
    }

    [[nodiscard]] bool show_snapshots() const { return !has_tasks_ && snapshot_signs_ >= 2; }
    [[nodiscard]] bool show_snakemake() const { return is_snakemake_header(keys_); }
    [[nodiscard]] bool show_wfformat() const {
        const bool has_workflow = count_among(keys_, {"workflow"}) > 0 ||
                                  (is_damaged_ && count_among(keys_, {"runtimeSystem", "wms", "createdAt"}) > 0);
        return has_tasks_ || (has_workflow && count_among(keys_, {"schemaVersion"}) > 0 && !show_snapshots());
    }

private:
    /// Far more than stands before a workflow's tasks, and read in a few milliseconds.
    static constexpr std::size_t most_values = 200'000;

    void visit(std::string_view key, const JsonValue& value) override {
        if (++values_ == 1 && value.type == JsonValue::Type::list) {
            in_list_ = true;
            return;
        }
        if (depth_ == 1) {
            visit_member(key, value);
        } else if (depth_ == 2 && !in_list_ && keys_.back() == "workflow") {
            has_tasks_ = value.type == JsonValue::Type::table ? is_among(key, {"specification", "execution"})
                                                              : value.opens() && is_among(key, {"tasks", "jobs"});
        } else if (depth_ == 2 && is_among(keys_.back(), {"execution", "storage", "additional_context"})) {
            snapshot_signs_ += is_metric(key) ? 2 : 0;
        }
        depth_ += value.opens() ? 1 : 0;
        if (has_tasks_ || depth_ == 0 || values_ > most_values || key == "traceEvents") {
            stop();
        }
    }

    void visit_member(std::string_view key, const JsonValue& value) {
        keys_.emplace_back(key);
        if (value.type == JsonValue::Type::table) {
            snapshot_signs_ += is_among(key, {"stage", "io_metrics", "resource_utilization"}) ? 2 : 0;
        } else {
            // One such word alone may be any program's setting.
            snapshot_signs_ += key == "stage" || is_metric(key) ? 1 : 0;
        }
    }

    void leave() override {
        if (--depth_ <= 0) {
            stop();
        }
    }

    static bool is_metric(std::string_view key) {
        const Metric* metric = find_metric(key);
        return metric != nullptr && metric->unit != Unit::text;
    }

    std::vector<std::string> keys_;
    std::size_t values_ = 0;
    int depth_ = 0;
    int snapshot_signs_ = 0;
    bool in_list_ = false;
    bool has_tasks_ = false;
    bool is_damaged_ = false;
};

bool has_header(std::string_view head, const TableKind& kind) {
    MemoryStream stream(head);
    return head.find('\0') == std::string_view::npos && TableReader(stream, "", kind).has_header();
}

} // namespace

const TableKind& nextflow_table() {
    static const TableKind kind{is_nextflow_header, {"name", "tag"}, {"script", "env"}, nextflow_fit};
    return kind;
}

const TableKind& snakemake_table() {
    static const TableKind kind{is_snakemake_header};
    return kind;
}

bool starts_as_json(std::string_view text) {
    return trim(text).starts_with('{') || trim(text).starts_with('[');
}

bool is_wfformat(const InputFile& file, std::string_view head) {
    return starts_as_json(head) && JsonSigns(file).show_wfformat();
}

bool holds_snapshots(const InputFile& file, std::string_view head) {
    return starts_as_json(head) && JsonSigns(file).show_snapshots();
}

bool is_snakemake(const InputFile& file, std::string_view head) {
    return starts_as_json(head) ? JsonSigns(file).show_snakemake() : has_header(head, snakemake_table());
}

bool is_nextflow(std::string_view head) {
    return !starts_as_json(head) && has_header(head, nextflow_table());
}

bool is_nextflow_report(std::string_view head) {
    // The tasks come after megabytes of scripts, so it is mostly the title that tells.
    const std::string page = trim(head).starts_with('<') ? lower_case(head) : "";
    return contains(page, "nextflow workflow report</title>") || contains(page, "content=\"nextflow workflow report") ||
           contains(page, "window.data = { \"trace\":");
}

} // namespace iosage::workflow
