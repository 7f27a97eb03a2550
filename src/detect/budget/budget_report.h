#pragma once

#include <map>

#include "base/json_writer.h"
#include "detect/diagnosis.h"
#include "render/document.h"

namespace iosage::detect {

/// The verdict in a few sentences.
std::string describe_verdict(const Diagnosis& diagnosis);
/// A cause's place in the text, which its symptoms share. 0 for a finding that is not worth changing.
std::size_t number_of(const Diagnosis& diagnosis, std::string_view id);
/// What a line of the budget is called.
std::string budget_label(const Diagnosis& diagnosis, std::string_view cause);
/// The same for each line that belongs to no finding.
std::map<std::string, std::string> plain_line_labels();
/// The verdict, where the time goes, and the reference.
void write_budget(render::Document& page, const Diagnosis& diagnosis);
/// The fields "time_budget" and "reference".
void write_budget_json(JsonWriter& json, const TimeBudget& budget);
/// "about 7× as fast (5× to 9×)".
std::string describe_speedup(const Speedup& speedup);
void write_speedup_json(JsonWriter& json, const std::optional<Speedup>& speedup);

} // namespace iosage::detect
