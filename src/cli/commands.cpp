#include "cli/commands.h"

#include <algorithm>

#include "cli/outline.h"
#include "core/settings.h"
#include "train/recipe.h"
#include "workflow/scoring/labelled_snapshots.h"

namespace iosage::cli {
namespace {

/// What follows each mention of the option, after "=" or as the next word.
std::vector<std::string> values_of(std::string_view option, const std::vector<std::string>& words) {
    std::vector<std::string> values;
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (words[index] == option) {
            values.push_back(index + 1 < words.size() ? words[index + 1] : "");
        } else if (words[index].starts_with(std::string(option) + '=')) {
            values.push_back(words[index].substr(option.size() + 1));
        }
    }
    return values;
}

/// It must load, since a report or a folder may have such a name too.
bool is_recipe(const std::string& name, const std::vector<std::string>& words) {
    Settings settings;
    for (const std::string& folder : values_of("--knowledge", words)) {
        settings.knowledge = folder;
    }
    try {
        train::load_recipe(name, KnowledgeFiles(resolve_settings(settings).knowledge.value_or("")));
        return true;
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::vector<CommandEntry> all_commands() {
    return {
        {"diagnose", "Say what is wrong with a job's I/O, what it costs and what to change", declare_diagnose},
        {"explore", "Show which files, processes and moments cost the time", declare_explore},
        {"run", "Run a command under the tracer, and diagnose it", declare_run},
        {"compare", "Show two runs side by side", declare_compare},
        {"validate", "Measure by paired runs whether a change makes a job faster", declare_validate},
        {"tune", "Find, measure and keep the changes that make a job faster", declare_tune},
        {"probe", "Measure what a file system can do, as a reference for diagnoses", declare_probe},
        {"fleet scan", "Diagnose a facility's logs into a store", declare_fleet_scan},
        {"fleet merge", "Join stores", declare_fleet_merge},
        {"fleet stats", "Say where a whole machine loses I/O time, and whom to talk to", declare_fleet_stats},
        {"fleet pages", "Write a page for each of those users, to send as it is", declare_fleet_pages},
        {"fleet cluster", "Group the jobs by behaviour, and explain their speed", declare_fleet_cluster},
        {"fleet serve", "Explore the jobs and their clusters in a browser", declare_fleet_serve},
        {"workflow", "Say which stage holds a workflow back, and why", declare_workflow},
        {"export", "Write a trace for other tools, or load it into a search server", declare_export},
        {"forecast train", "Learn from traces which calls and bursts come next", declare_forecast_train},
        {"forecast predict", "Predict a run's next calls and its next burst", declare_forecast_predict},
        {"forecast evaluate", "Score forecasts on held-out runs, beside baselines", declare_forecast_evaluate},
        {"dump", "Print the records of a log or a trace", declare_dump},
        {"cards", "Explain the bottleneck patterns", declare_cards},
        {"sweep", "Make labelled runs on this machine, from a plan", declare_sweep},
        {"train", "Fit a model to labelled runs", declare_train},
        {"evaluate detector", "Score a recipe, a model or the rules on labelled runs", declare_evaluate_detector},
        {"evaluate advice", "Score the recommended changes on scenarios and labelled runs", declare_evaluate_advice},
        {"evaluate workflow", "Score the verdicts on workflow stages against labelled snapshots",
         declare_evaluate_workflow},
    };
}

std::vector<std::string> with_evaluate_subcommand(std::vector<std::string> words) {
    if (words.empty() || words[0] != "evaluate") {
        return words;
    }
    const std::string second = words.size() > 1 ? words[1] : "";
    const bool is_subcommand = second == "detector" || second == "advice" || second == "workflow";
    if (second == "--help" || second == "-h" || (is_subcommand && !is_recipe(second, words))) {
        return words;
    }
    const auto has = [&](std::string_view option) { return !values_of(option, words).empty(); };
    if (has("--snapshots") || std::ranges::any_of(values_of("--data", words), workflow::holds_labelled_snapshots)) {
        words.insert(words.begin() + 1, "workflow");
    } else {
        const bool is_advice = std::erase(words, "--advice") > 0 || has("--scenarios") || has("--llm");
        words.insert(words.begin() + 1, is_advice ? "advice" : "detector");
    }
    return words;
}

} // namespace iosage::cli
