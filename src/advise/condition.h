#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace iosage::advise {

class Facts;

/// "request_size < 64k", "busy_ranks <= nodes", "file_system = lustre".
struct Condition {
    std::string fact;
    std::string relation;
    std::string value;
};

std::optional<Condition> parse_condition(std::string_view text);

/// False if a number is unknown.
bool holds(const Condition& condition, const Facts& facts);

/// Whether a setting's value meets a demand: a value, "< 1m", ">= 8", "1 to 64", "multiple of 1m" or
/// "divides 1000".
bool meets(std::string_view value, std::string_view demand);

} // namespace iosage::advise
