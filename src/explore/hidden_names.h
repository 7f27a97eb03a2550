#pragma once

#include "advise/anonymiser.h"
#include "explore/compared_runs.h"

namespace iosage::explore {

void hide_names(Exploration& exploration, advise::Anonymiser& anonymiser);
void hide_names(ComparedRuns& compared, advise::Anonymiser& anonymiser);

} // namespace iosage::explore
