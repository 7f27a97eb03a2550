#pragma once

#include "workflow/analysis.h"

namespace iosage::html {

/// The stages as boxes from top to bottom, with what passes between them. Empty if there is nothing to draw.
std::string stage_graph(const workflow::Analysis& analysis);

/// A row for each stage: its tasks as bars, or if they are many, how many run at each time.
std::string task_timeline(const workflow::Analysis& analysis);

/// The style that a stage has in both: by whether I/O holds it back, something else does, or that is not known.
inline std::string_view series_of(const workflow::Judgement& judgement) {
    if (!judgement.is_determined()) {
        return "neutral";
    }
    return judgement.bottleneck == "compute_bound" ? "reads" : "writes";
}

} // namespace iosage::html
