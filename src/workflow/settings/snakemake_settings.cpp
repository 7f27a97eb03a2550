#include <fmt/format.h>

#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "workflow/settings/engine_settings.h"

namespace iosage::workflow {
namespace {

bool is_identifier(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_character);
}

/// The line above a rule's directives. A name that no rule can have stands only in a comment, on one line.
std::string rule_line(const Workflow& workflow, Index stage) {
    const std::string& name = workflow.stages[stage];
    if (workflow.stages_are_programs) {
        return fmt::format("# in the rule that runs {}", printable(name));
    }
    return is_identifier(name) ? fmt::format("rule {}:", name)
                               : fmt::format("# in the rule of the benchmarks {}", printable(name));
}

/// Variables in it stay, as the site file means them to.
std::string in_double_quotes(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : printable(text)) {
        quoted.append(c == '\\' || c == '"' || c == '`' ? "\\" : "").append(1, c);
    }
    return quoted + '"';
}

std::optional<EngineSetting> shadow_for(const Analysis& analysis, Index stage, const advise::Site& site) {
    const LocalFiles files = local_files_for(analysis, stage);
    if (files == LocalFiles::none) {
        return std::nullopt;
    }
    const bool copies = files == LocalFiles::inputs_too;
    // Snakemake makes one folder named shadow there, which users could not share.
    const std::string folder = (site.local_scratch.empty() ? "/tmp" : site.local_scratch) + "/$USER";
    return EngineSetting{
        .name = "shadow",
        .stages = {stage},
        .file = "Snakefile",
        .snippet = fmt::format("{}\n    shadow: \"{}\"", rule_line(analysis.workflow, stage),
                               copies ? "copy-minimal" : "minimal"),
        .options = "--shadow-prefix " + in_double_quotes(folder),
        .condition = fmt::format(
            "the rule declares every file that it reads or must keep{}, none with a path through \"..\", and a job "
            "runs on one node; other files are not seen, or are deleted. The prefix must be a node's own disk with "
            "{}. It gains if {}.",
            copies ? " and no folder as an input" : "", room_in_words(analysis, stage, files),
            copies ? "the command reads its inputs at random or more than once"
                   : "the command writes temporary files or small pieces, by relative paths")};
}

EngineSetting groups_for(const Analysis& analysis, std::size_t finding) {
    constexpr int jobs_in_group = 10;
    EngineSetting setting{
        .name = "group",
        .finding = finding,
        .file = "Snakefile",
        .options = "--group-components",
        .condition = fmt::format(
            "jobs go to a cluster or a cloud, the rule is in no group yet, and a node has the cores and memory for {} "
            "of its jobs, as a group asks for their sum. If one job of a group fails, all may have to be repeated.",
            jobs_in_group)};
    std::vector<std::string> rules;
    const std::vector<Index>& stages = analysis.findings[finding].stages;
    for (const Index stage : std::span(stages).first(std::min(stages.size(), most_stages_in_setting))) {
        const std::string& name = analysis.workflow.stages[stage];
        // One group for two rules would also join their jobs along the graph.
        const std::string group = is_identifier(name) ? name + "_jobs" : fmt::format("short_jobs_{}", rules.size() + 1);
        rules.push_back(fmt::format("{}\n    group: \"{}\"", rule_line(analysis.workflow, stage), group));
        setting.options += fmt::format(" {}={}", group, jobs_in_group);
        setting.stages.push_back(stage);
    }
    setting.snippet = join(rules, "\n");
    return setting;
}

/// The input has a file's path, and not the pattern with wildcards that the rule gives it by.
EngineSetting flag_for(const Analysis& analysis, std::size_t finding, std::string_view flag, std::string condition) {
    const WorkflowFinding& found = analysis.findings[finding];
    return {.name = std::string(flag),
            .stages = {found.stages[0]},
            .finding = finding,
            .file = "Snakefile",
            .snippet = fmt::format("{}\n    output:\n        {}(...),  # around the pattern of files such as {}",
                                   rule_line(analysis.workflow, found.stages[0]), flag,
                                   printable(base_name(found.files.at(0)))),
            .condition = std::move(condition)};
}

} // namespace

std::vector<EngineSetting> snakemake_settings(const Analysis& analysis, const advise::Site& site) {
    std::vector<EngineSetting> settings;
    for (const Gain& gain : analysis.gains) {
        if (std::optional<EngineSetting> shadow = gain.stage ? shadow_for(analysis, *gain.stage, site) : std::nullopt) {
            settings.push_back(std::move(*shadow));
        }
    }
    const auto is_shadowed = [&](Index stage) {
        return std::ranges::any_of(settings, [&](const EngineSetting& setting) {
            return setting.name == "shadow" && setting.stages[0] == stage;
        });
    };
    for (std::size_t index = 0; index < analysis.findings.size(); ++index) {
        const WorkflowFinding& finding = analysis.findings[index];
        if (finding.kind == "short_jobs") {
            settings.push_back(groups_for(analysis, index));
        } else if (finding.kind == "streamable_files" && std::ranges::none_of(finding.stages, is_shadowed)) {
            settings.push_back(flag_for(
                analysis, index, "pipe",
                "you do not need the file afterwards, one job alone reads it, and both commands go through it once "
                "from start to end without seeking. Neither rule may use run:. The two jobs run at once on one node, "
                "which needs the cores and memory of both."));
        } else if (finding.kind == "large_intermediates") {
            settings.push_back(flag_for(
                analysis, index, "temp",
                "you do not need the files afterwards. Snakemake deletes each once its readers are done, and makes it "
                "again if one of them must be repeated. This frees space, and saves no time by itself."));
        }
    }
    return settings;
}

} // namespace iosage::workflow
