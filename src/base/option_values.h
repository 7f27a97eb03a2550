#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/error.h"

// The values of options, from the command line or from Python. Each function throws a usage Error that names the
// option.
namespace iosage::inline base {

Error bad_value(std::string_view option, std::string_view text, std::string_view help);

double number_option(std::string_view option, std::string_view text, double lowest, double highest);
std::int64_t integer_option(std::string_view option, std::string_view text, std::int64_t lowest, std::int64_t highest);
/// In bytes.
std::int64_t size_option(std::string_view option, std::string_view text);
/// In days since 1970.
std::int64_t day_option(std::string_view option, std::string_view text);
/// The position of the text among the names.
std::size_t choice_option(std::string_view option, std::string_view text, std::span<const std::string_view> names);
void check_choices(std::string_view option, std::span<const std::string> texts, std::span<const std::string> names);

/// The words of options that take comma-separated lists.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

} // namespace iosage::inline base
