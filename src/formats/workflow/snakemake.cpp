#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/node.h"
#include "base/numbering.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/table_reader.h"

namespace iosage::workflow {
namespace {

using Number = std::optional<double>;
using Parser = Number (*)(std::string_view);

/// One run of a job.
struct Repetition {
    std::string rule;
    /// Tells the jobs apart in files that were joined.
    std::string job;
    Number seconds;
    Number cpu_seconds;
    Number mib_read;
    Number mib_written;
    Number threads;
};

struct TableRow {
    const TableReader& table;

    [[nodiscard]] bool has(std::string_view name) const { return table.column(name).has_value(); }
    [[nodiscard]] std::string text(std::string_view name) const { return std::string(table.text(table.column(name))); }
    [[nodiscard]] Number number(std::string_view name, Parser parse, std::string_view example) const {
        return table.number(table.column(name), parse, example);
    }
    [[nodiscard]] Error lacks_time() const {
        return table.missing_column("s or h:m:s", "give the benchmark file as Snakemake wrote it");
    }
};

struct JsonRow {
    const Node& row;

    [[nodiscard]] bool has(std::string_view name) const { return row.find(name) != nullptr; }
    [[nodiscard]] std::string text(std::string_view name) const {
        const Node* value = row.find(name);
        if (value == nullptr || value->type() == Node::Type::null) {
            return "";
        }
        const std::string own =
            value->type() == Node::Type::number ? fmt::format("{}", value->number()) : value->text();
        return is_unknown(trim(own)) ? "" : std::string(trim(own));
    }
    [[nodiscard]] Number number(std::string_view name, Parser parse, std::string_view example) const {
        const std::string own = text(name);
        const Number value = parse(own);
        if (!value && !own.empty()) {
            throw row.at(name).error("cannot read this value", fmt::format("write it like {}", example));
        }
        return value;
    }
    [[nodiscard]] Error lacks_time() const {
        return row.error("there is no key s or h:m:s", "give the benchmark file as Snakemake wrote it");
    }
};

template <class Row> Repetition repetition_in(const Row& row) {
    if (!row.has("s") && !row.has("h:m:s")) {
        throw row.lacks_time();
    }
    const auto decimal = [&](std::string_view name) { return row.number(name, parse_decimal, "46.40"); };
    Repetition run{row.text("rule_name"), row.text("jobid"), decimal("s"),      decimal("cpu_time"),
                   decimal("io_in"),      decimal("io_out"), decimal("threads")};
    if (!run.seconds) {
        run.seconds = row.number("h:m:s", parse_elapsed, "0:03:22");
    }
    // The versions that have no cpu_time give the load in percent.
    if (const Number load = row.has("cpu_time") ? std::nullopt : decimal("mean_load"); load && run.seconds) {
        run.cpu_seconds = *load / 100 * *run.seconds;
    }
    // Nothing runs without a CPU: the polls have missed the processes that did the work.
    if (run.cpu_seconds == 0) {
        run.cpu_seconds.reset();
    }
    return run;
}

std::vector<Repetition> read_json(const std::string& text, const std::string& path) {
    std::vector<Repetition> runs;
    const std::string_view content = trim(text);
    if (content.starts_with('[') || !trim(content.substr(0, content.find('\n'))).ends_with('}')) {
        const Node root = parse_json(text, path);
        for (const Node& row : root.type() == Node::Type::list ? root.items() : std::vector{root}) {
            runs.push_back(repetition_in(JsonRow{row}));
        }
        return runs;
    }
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (!trim(lines[line]).empty()) {
            const Node row = parse_json(lines[line], fmt::format("{}:{}", path, line + 1));
            runs.push_back(repetition_in(JsonRow{row}));
        }
    }
    return runs;
}

std::vector<Repetition> read_benchmark(const std::string& path, std::vector<std::string>& warnings) {
    const std::string text = decode_text(read_file(path));
    if (starts_as_json(text)) {
        return read_json(normalise_text(text, path), path);
    }
    MemoryStream stream(text);
    TableReader table(stream, path, snakemake_table());
    if (!table.has_header() && !trim(text).empty()) {
        throw Error(ErrorKind::foreign, path, "no row names the columns of a Snakemake benchmark, such as s and io_in",
                    "give the files that the rules' benchmark directives write");
    }
    std::vector<Repetition> runs;
    while (table.next()) {
        runs.push_back(repetition_in(TableRow{table}));
    }
    if (const std::optional<std::string> warning = table.cut_off_warning()) {
        warnings.push_back(*warning);
    }
    return runs;
}

Task typical_of(const std::vector<Repetition>& runs) {
    const auto typical = [&](Number Repetition::* metric, double unit = 1) {
        std::vector<double> values;
        for (const Repetition& run : runs) {
            if (const Number& value = run.*metric) {
                values.push_back(*value * unit);
            }
        }
        return median(std::move(values));
    };
    Task task;
    task.runtime = typical(&Repetition::seconds);
    task.cpu_seconds = typical(&Repetition::cpu_seconds);
    task.bytes_read = typical(&Repetition::mib_read, MiB);
    task.bytes_written = typical(&Repetition::mib_written, MiB);
    if (const Number threads = typical(&Repetition::threads); threads > 0) {
        task.cores = threads;
    }
    return task;
}

/// A workflow without tasks, named for the folder of the files.
Workflow named_for(const std::vector<std::string>& paths, const std::string& folder) {
    Workflow workflow;
    workflow.name = std::filesystem::path(folder).parent_path().filename().string();
    workflow.source = paths.size() == 1 ? paths[0] : common_folder(paths);
    if (workflow.source.empty()) {
        workflow.source = ".";
    }
    workflow.format = "Snakemake benchmarks";
    workflow.volumes_are_estimates = true;
    workflow.cpu_times_are_estimates = true;
    return workflow;
}

} // namespace

Workflow read_snakemake(const std::vector<std::string>& paths) {
    // Full paths, so that neither their order nor the current folder changes the result.
    std::map<std::string, std::string> given_as;
    for (const std::string& path : paths) {
        given_as.emplace(std::filesystem::absolute(path).lexically_normal().string(), path);
    }
    std::vector<std::string> files;
    files.reserve(given_as.size());
    for (const auto& [file, path] : given_as) {
        files.push_back(file);
    }
    const std::string folder = common_folder(files);
    const std::vector<std::string> rules = rules_of(files);

    Workflow workflow = named_for(paths, folder);
    Numbering stages;
    for (std::size_t file = 0; file < files.size(); ++file) {
        const std::string name = files[file].substr(folder.size());
        std::map<std::pair<std::string, std::string>, std::vector<Repetition>> jobs;
        for (const Repetition& run : read_benchmark(given_as[files[file]], workflow.warnings)) {
            jobs[{run.rule, run.job}].push_back(run);
        }
        if (jobs.empty()) {
            workflow.warnings.push_back(fmt::format("{} holds no measurement, and is left out", name));
        }
        for (const auto& [job, runs] : jobs) {
            Task& task = workflow.tasks.emplace_back(typical_of(runs));
            task.stage = stages.number_of(job.first.empty() ? rules[file] : job.first);
            task.id = without_extensions(name);
        }
    }
    if (workflow.tasks.empty()) {
        throw Error(ErrorKind::invalid, workflow.source, "no benchmark file holds a measurement",
                    "Snakemake fills a job's file when the job has succeeded");
    }
    make_ids_unique(workflow.tasks);
    workflow.stages = stages.names();
    return workflow;
}

} // namespace iosage::workflow
