#include <fmt/format.h>

#include <cmath>
#include <filesystem>
#include <map>

#include "base/numbering.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/workflow/readers.h"
#include "formats/workflow/snakemake_rows.h"

namespace iosage::workflow {
namespace {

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

using Runs = std::vector<Repetition>;

/// Whether they differ by far more than a warm cache or a busy node makes the repetitions of one job differ.
bool are_far_apart(double shortest, double longest) {
    return (longest > 10 * shortest && longest - shortest > 10) || (longest > 3 * shortest && longest - shortest > 120);
}

/// A spreadsheet's row of sums would count every job twice.
void drop_totals(Runs& rows, const std::string& name, std::vector<std::string>& warnings) {
    double all = 0;
    for (const Repetition& run : rows) {
        all += run.seconds.value_or(0);
    }
    const auto is_total = [&](const Repetition& run) {
        const std::string text = lower_case(run.rule + run.label + run.sample);
        return (contains(text, "total") || text == "sum") && std::abs(2 * run.seconds.value_or(0) - all) < 0.01 * all;
    };
    if (rows.size() > 2 && is_total(rows.back())) {
        rows.pop_back();
        warnings.push_back(fmt::format("the last row of {} is the total of the others, and is left out", name));
    }
}

/// A file's rows by their job. A median over different jobs would hide the longest.
std::vector<Runs> jobs_in(Runs rows, const std::string& name, std::vector<std::string>& doubts) {
    std::map<std::tuple<std::string, std::string, std::string, std::string, std::size_t>, Runs> by_key;
    // Each job that a cluster runs may have the number 0.
    const bool has_wildcards = std::ranges::none_of(rows, [](const Repetition& run) { return run.wildcards.empty(); });
    for (Repetition& run : rows) {
        run.job += has_wildcards ? run.wildcards : "";
        const bool is_named = !run.job.empty() || !run.sample.empty() || !run.label.empty();
        Runs& job = by_key[{run.rule, run.label, run.sample, run.job, is_named ? 0 : run.table}];
        job.push_back(std::move(run));
    }
    std::vector<Runs> jobs;
    for (auto& [key, runs] : by_key) {
        const double longest = std::ranges::max_element(runs, {}, &Repetition::seconds)->seconds.value_or(0);
        double shortest = longest;
        for (const Repetition& run : runs) {
            shortest = std::min(shortest, run.seconds.value_or(longest));
        }
        if (!runs[0].job.empty() || !are_far_apart(shortest, longest)) {
            jobs.push_back(std::move(runs));
            continue;
        }
        doubts.push_back(fmt::format("rows of {} take from {} to {}, and no column says whether they are different "
                                     "jobs or repetitions of one; each counts as a job, so add a column with its "
                                     "rule and one with its sample",
                                     name, format_seconds(shortest), format_seconds(longest)));
        for (Repetition& run : runs) {
            jobs.push_back({std::move(run)});
        }
    }
    return jobs;
}

/// The rules of a joined table's jobs, by their labels, which are mostly the paths of the files that were joined.
/// Where those name only samples, the jobs have the table's own rule.
GuessedRules rules_by_label(const std::vector<Runs>& jobs, const std::string& own_rule) {
    const std::string no_name = "-";
    std::vector<std::string> paths;
    std::ranges::transform(jobs, std::back_inserter(paths),
                           [&](const Runs& job) { return no_name + '/' + job[0].label; });
    const bool has_labels = std::ranges::any_of(paths, [&](const std::string& path) { return path != paths[0]; });
    GuessedRules guess = has_labels ? rules_of(paths) : GuessedRules{std::vector(jobs.size(), no_name)};
    std::ranges::replace(guess.rules, no_name, own_rule);
    const bool are_words = std::ranges::none_of(jobs, [](const Runs& job) { return contains(job[0].label, "."); });
    const auto other =
        std::ranges::find_if(guess.rules, [&](const std::string& rule) { return rule != guess.rules[0]; });
    if (are_words && other != guess.rules.end()) {
        guess.doubt = fmt::format("no column is named rule, so labels such as {} and {} count as rules, though they "
                                  "may be samples",
                                  guess.rules[0], *other);
    }
    return guess;
}

/// What the labels of a joined table's row call its job. Empty if it has none.
std::string job_name(const Repetition& run) {
    std::vector<std::string> words{run.rule, std::string(without_extensions(run.label)), run.sample};
    std::erase(words, "");
    return run.label.empty() && run.sample.empty() ? "" : join(words, "/");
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
    workflow.engine = Engine::snakemake;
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
    const GuessedRules by_path = rules_of(files);

    Workflow workflow = named_for(paths, folder);
    Numbering stages;
    std::vector<std::string> doubts;
    std::string doubt_about_rules;
    for (std::size_t file = 0; file < files.size(); ++file) {
        const std::string name = files[file].substr(folder.size());
        Runs rows = read_benchmark(given_as[files[file]], workflow.warnings);
        drop_totals(rows, name, workflow.warnings);
        const std::vector<Runs> jobs = jobs_in(std::move(rows), name, doubts);
        if (jobs.empty()) {
            workflow.warnings.push_back(fmt::format("{} holds no measurement, and is left out", name));
            continue;
        }
        const GuessedRules guess = rules_by_label(jobs, by_path.rules[file]);
        for (std::size_t job = 0; job < jobs.size(); ++job) {
            const Repetition& first = jobs[job][0];
            Task& task = workflow.tasks.emplace_back(typical_of(jobs[job]));
            task.stage = stages.number_of(first.rule.empty() ? guess.rules[job] : first.rule);
            task.id = jobs.size() > 1 ? job_name(first) : "";
            task.id = task.id.empty() ? without_extensions(name) : task.id;
        }
        if (jobs[0][0].rule.empty() && doubt_about_rules.empty()) {
            doubt_about_rules = guess.doubt.empty() ? by_path.doubt : guess.doubt;
        }
    }
    if (!doubts.empty()) {
        workflow.warnings.push_back(doubts[0]);
    }
    if (!doubt_about_rules.empty()) {
        workflow.warnings.push_back(doubt_about_rules + "; snakemake --benchmark-extended records each job's rule");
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
