#pragma once

#include "app/workflow/snapshot_evaluation.h"
#include "report/render.h"

namespace iosage {

void write_snapshot_scores_page(Page& page, const SnapshotEvaluation& evaluation);
void write_snapshot_scores_json(JsonWriter& json, const SnapshotEvaluation& evaluation);

} // namespace iosage
