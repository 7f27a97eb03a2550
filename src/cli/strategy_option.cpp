#include "cli/strategy_option.h"

#include "base/text.h"

namespace iosage::cli {

workflow::Strategy parse_strategy(const std::string& name) {
    if (const std::optional<workflow::Strategy> strategy = workflow::strategy_named(lower_case(name))) {
        return *strategy;
    }
    throw usage_error("--strategy cannot be \"" + name + '"',
                      "use classify_only, zero_shot, few_shot or chain_of_thought; the rules always answer too");
}

void add_strategy_option(Command& command, std::optional<workflow::Strategy>& strategy) {
    command.option(
        "--strategy", "NAME", [&strategy](const std::string& name) { strategy = parse_strategy(name); },
        "With --llm: classify_only, zero_shot (default), few_shot or chain_of_thought");
}

} // namespace iosage::cli
