#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"

namespace iosage::cli {
namespace {

struct TrainOptions {
    train::TrainingRequest request;
    std::string output;
    Settings settings;
};

ExitStatus train_main(const TrainOptions& options) {
    if (options.request.recipe.empty()) {
        throw usage_error("no recipe was named",
                          "use default, paper, or a TOML file: iosage train default -o model.json");
    }
    protect_inputs(options.output, options.request.data.labelled, {});
    protect_inputs(options.output, {options.request.recipe}, {});
    OutputFile out(options.output);
    if (out.is_terminal()) {
        throw usage_error("the model would be written to the terminal", "name a file with -o");
    }
    const train::TrainingResult trained = train::train(options.request, resolve_settings(options.settings));
    out.write(detect::model_to_json(trained.model));
    out.commit();
    for (const std::string& note : trained.notes) {
        print_note("note: " + note);
    }
    print_note(
        fmt::format("trained {} classifiers on {} labelled runs{}", trained.model.patterns.size(), trained.trusted_runs,
                    trained.weak_runs > 0 ? fmt::format(" and {} weakly labelled ones", trained.weak_runs) : ""));
    return ExitStatus::done;
}

} // namespace

Action declare_train(Command& command) {
    const auto options = std::make_shared<TrainOptions>();
    command.argument("RECIPE", options->request.recipe, "default, paper, or a TOML file");
    add_training_options(command, options->request);
    command.option("-o,--output", "FILE", output_to(options->output), "Where to write the model");
    add_knowledge_option(command, options->settings);
    add_threads_option(command, options->settings);
    command.examples(R"(  iosage train default --data data/training -o model.json
  iosage train default --data data/training --data our-runs --weak /logs/2026 -o site.json
  iosage train paper --data runs.csv -o paper.json)");
    return [options] { return train_main(*options); };
}

} // namespace iosage::cli
