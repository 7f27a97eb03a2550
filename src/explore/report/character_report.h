#pragma once

#include <span>

#include "base/json_writer.h"
#include "explore/character/character.h"
#include "explore/character/resemblance.h"
#include "render/document.h"

namespace iosage::explore {

/// A character for each stretch of the run, the highest for the greatest count and a dot for none.
/// `fills_width` stretches it, so that runs of different lengths line up.
std::string sparkline(std::span<const double> counts, bool fills_width = false);
/// "node1", "node2 to node40".
std::string name_of(const NodeGroup& group);
/// These are whole sentences.
std::string describe(const FirstNode& node);
void write_first_node(JsonWriter& json, const std::optional<FirstNode>& node);
std::string describe(const Resemblance& resemblance);

void write_character(render::Document& page, const Characterisation& character);

/// These write null for a null pointer.
void write_character_json(JsonWriter& json, const Characterisation* character);
void write_resemblance_json(JsonWriter& json, const Resemblance* resemblance);
/// As fields of the object that is open.
void write_series_fields(JsonWriter& json, const TimeSeries& series);

} // namespace iosage::explore
