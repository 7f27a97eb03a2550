#include "cli/commands.h"

#include "cli/outline.h"

namespace iosage::cli {

std::vector<CommandEntry> all_commands() {
    return {
        {"diagnose", "Say what is wrong with a job's I/O, what it costs and what to change", declare_diagnose},
        {"explore", "Show which files, processes and moments cost the time", declare_explore},
        {"run", "Run a command under the tracer, and diagnose it", declare_run},
        {"compare", "Show two runs side by side", declare_compare},
        {"validate", "Measure by paired runs whether a change makes a job faster", declare_validate},
        {"tune", "Find, measure and keep the changes that make a job faster", declare_tune},
        {"fleet scan", "Diagnose a facility's logs into a store", declare_fleet_scan},
        {"fleet merge", "Join stores", declare_fleet_merge},
        {"fleet stats", "Say where a whole machine loses I/O time, and whom to talk to", declare_fleet_stats},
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
        {"evaluate", "Score a recipe, a model or the rules on labelled runs", declare_evaluate},
    };
}

} // namespace iosage::cli
