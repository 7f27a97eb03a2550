#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "report/diagnose/cards_report.h"

namespace iosage::cli {
namespace {

struct Options {
    std::vector<std::string> patterns;
    OutputOptions output;
    Settings settings;
};

std::vector<Card> select(const std::vector<Card>& cards, const std::vector<std::string>& names) {
    std::vector<Card> selected;
    for (const std::string& name : names) {
        const Card* card = find_card(cards, name);
        if (card == nullptr) {
            throw usage_error(fmt::format("unknown pattern \"{}\"", name),
                              "use one of " + join(pattern_names(cards), ", "));
        }
        selected.push_back(*card);
    }
    return names.empty() ? cards : selected;
}

ExitStatus run(const Options& options) {
    const Settings settings = resolve_settings(options.settings);
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const std::vector<Card> cards = select(load_cards(knowledge), options.patterns);
    protect_inputs(options.output.path, {}, settings);
    OutputFile out(options.output.path);
    out.write(render_cards(cards, load_model(settings, knowledge), options.output.format(), style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_cards(Command& command) {
    const auto options = std::make_shared<Options>();
    command.arguments("PATTERN", options->patterns, "Only these patterns");
    add_output_options(command, options->output, {Format::text, Format::json, Format::markdown});
    add_model_options(command, options->settings);
    command.examples("  iosage cards\n  iosage cards access_granularity --format markdown");
    return [options] { return run(*options); };
}

} // namespace iosage::cli
