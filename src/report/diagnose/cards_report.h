#pragma once

#include <string>
#include <vector>

#include "detect/card.h"
#include "detect/model.h"
#include "report/format.h"

namespace iosage {

/// Cards with the medians of the model's training runs, as text, Markdown or JSON.
std::string render_cards(const std::vector<Card>& cards, const Model& model, Format format, TextStyle style);

} // namespace iosage
