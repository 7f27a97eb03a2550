#pragma once

#include "base/json_writer.h"
#include "render/document.h"
#include "tune/tuner.h"

namespace iosage::tune {

/// As text, Markdown or JSON.
std::string render_validation(const Validation& validation, render::Format format, render::TextStyle style);
std::string render_tuning(const Tuning& tuning, render::Format format, render::TextStyle style);

/// "Faster: 1.42× (93.5% interval 1.38× to 1.47×, 11 pairs)".
std::string describe_verdict(const Validation& validation);
/// "baseline 1.23 s, candidate 0.812 s, 1.51×".
std::string describe_pair(const Pair& pair);

/// The two sides, the pairs with their plot, and what was checked.
void write_measurements(render::Document& page, const Validation& validation);
/// These write into an object that is open: the verdict, speed-up and interval, or all the fields.
void write_verdict_fields(JsonWriter& json, const Validation& validation);
void write_validation_fields(JsonWriter& json, const Validation& validation);

/// Each pair's times and ratio, as an SVG image.
std::string render_pair_plot(const Validation& validation);

} // namespace iosage::tune
