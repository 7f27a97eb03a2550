#pragma once

#include "cli/command_line.h"

namespace iosage::cli {

Action declare_diagnose(Command& command);
Action declare_explore(Command& command);
Action declare_run(Command& command);
Action declare_compare(Command& command);
Action declare_validate(Command& command);
Action declare_tune(Command& command);
Action declare_probe(Command& command);
Action declare_fleet_scan(Command& command);
Action declare_fleet_merge(Command& command);
Action declare_fleet_stats(Command& command);
Action declare_fleet_pages(Command& command);
Action declare_fleet_cluster(Command& command);
Action declare_fleet_serve(Command& command);
Action declare_workflow(Command& command);
Action declare_export(Command& command);
Action declare_forecast_train(Command& command);
Action declare_forecast_predict(Command& command);
Action declare_forecast_evaluate(Command& command);
Action declare_dump(Command& command);
Action declare_cards(Command& command);
Action declare_sweep(Command& command);
Action declare_train(Command& command);
Action declare_evaluate_detector(Command& command);
Action declare_evaluate_advice(Command& command);
Action declare_evaluate_workflow(Command& command);

} // namespace iosage::cli
