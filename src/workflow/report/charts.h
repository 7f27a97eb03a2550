#pragma once

#include "render/chart.h"
#include "workflow/analysis.h"

namespace iosage::workflow {

/// The stages as boxes from top to bottom, with what passes between them. Empty if there is nothing to draw.
std::optional<render::Chart> stage_graph(const Analysis& analysis);

/// A row for each stage: its tasks as bars, or if they are many, how many run at each time.
std::optional<render::Chart> task_timeline(const Analysis& analysis);

/// The style that a stage has in both: by whether I/O holds it back, something else does, or that is not known.
inline std::string series_of(const Judgement& judgement) {
    if (!judgement.is_determined()) {
        return "neutral";
    }
    return judgement.bottleneck == "compute_bound" ? "reads" : "writes";
}

} // namespace iosage::workflow
