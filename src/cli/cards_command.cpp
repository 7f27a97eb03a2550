#include <fmt/format.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "diagnose/report/diagnosis_report.h"

namespace iosage::cli {
namespace {

struct CardsOptions {
    std::vector<std::string> patterns;
    OutputOptions output;
    Settings settings;
};

std::vector<detect::Card> select(const std::vector<detect::Card>& cards, const std::vector<std::string>& names) {
    std::vector<detect::Card> selected;
    for (const std::string& name : names) {
        const detect::Card* card = detect::find_card(cards, name);
        if (card == nullptr) {
            throw usage_error(fmt::format("unknown pattern \"{}\"", name),
                              "use one of " + join(detect::pattern_names(cards), ", "));
        }
        selected.push_back(*card);
    }
    return names.empty() ? cards : selected;
}

ExitStatus cards_main(const CardsOptions& options) {
    const Settings settings = resolve_settings(options.settings);
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const std::vector<detect::Card> cards = select(detect::load_all_cards(knowledge), options.patterns);
    protect_inputs(options.output.path, {}, settings);
    OutputFile out(options.output.path);
    out.write(diagnose::render_cards(cards, advise::load_model(settings, knowledge), options.output.format(),
                                     style_for(out)));
    out.commit();
    return ExitStatus::done;
}

} // namespace

Action declare_cards(Command& command) {
    const auto options = std::make_shared<CardsOptions>();
    command.arguments("PATTERN", options->patterns, "Only these patterns or measured causes");
    add_output_options(command, options->output);
    add_model_options(command, options->settings);
    command.examples("  iosage cards\n  iosage cards access_granularity --format markdown");
    return [options] { return cards_main(*options); };
}

} // namespace iosage::cli
