#pragma once

#include "workflow/llm/opinion.h"
#include "workflow/rules.h"

namespace iosage::workflow {

/// Reads a model's reply and checks what it cites. The outcome is `answered` or `invalid`.
ModelOpinion check_reply(std::string_view text, const Snapshot& snapshot, const Rules& rules);

} // namespace iosage::workflow
