#pragma once

#include <string>
#include <vector>

#include "detect/card.h"
#include "detect/model.h"
#include "render/format.h"

namespace iosage::diagnose {

/// Cards with the medians of the model's training runs, as text, Markdown or JSON.
std::string render_cards(const std::vector<detect::Card>& cards, const detect::DetectorModel& model,
                         render::Format format, render::TextStyle style);

} // namespace iosage::diagnose
