#pragma once

#include "diagnose/diagnoser.h"

namespace iosage::diagnose {

/// Replaces the user and path names throughout a report. Its edits can then be shown, but not applied.
void hide_names(JobReport& report, const advise::JobFolder& folder, advise::Anonymiser& anonymiser);

} // namespace iosage::diagnose
