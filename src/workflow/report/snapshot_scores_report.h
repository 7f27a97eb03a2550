#pragma once

#include "render/render.h"
#include "workflow/scoring/snapshot_evaluation.h"

namespace iosage::workflow {

void write_snapshot_scores_page(render::Document& page, const SnapshotEvaluation& evaluation);
void write_snapshot_scores_json(JsonWriter& json, const SnapshotEvaluation& evaluation);

} // namespace iosage::workflow
