#pragma once

#include "app/diagnose/diagnoser.h"

namespace iosage {

/// Replaces the user and path names throughout a report. Its edits can then be shown, but not applied.
void hide_names(JobReport& report, const JobFolder& folder, Anonymiser& anonymiser);

void hide_names(Exploration& exploration, Anonymiser& anonymiser);

struct ComparedRuns;
void hide_names(ComparedRuns& compared, Anonymiser& anonymiser);

} // namespace iosage
