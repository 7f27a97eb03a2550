#pragma once

#include "cli/command_line.h"
#include "workflow/llm/opinion.h"

namespace iosage::cli {

/// Throws a usage Error that lists the names.
workflow::Strategy parse_strategy(const std::string& name);

/// `strategy` stays empty without the option, which stands for `workflow::default_strategy`.
void add_strategy_option(Command& command, std::optional<workflow::Strategy>& strategy);

} // namespace iosage::cli
