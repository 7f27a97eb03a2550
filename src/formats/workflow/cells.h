#pragma once

#include <optional>
#include <string_view>

/// Numbers as workflow engines write them and as spreadsheets write them again. Each is empty for a text that is no
/// such number, or is negative.
namespace iosage::workflow {

using Number = std::optional<double>;

/// "1234.5", "1234,5", "1,234.5", "1.234,5".
std::optional<double> parse_decimal(std::string_view text);
/// The same, but "1,234" and "1.234" are thousands.
std::optional<double> parse_whole(std::string_view text);
/// "97.8%" or "97.8".
std::optional<double> parse_percent(std::string_view text);
/// The bytes in "28.3 MB", in powers of 1024, or in a plain number.
std::optional<double> parse_size(std::string_view text);
/// The seconds in "366ms", "1h 13m 1s" or "1 day, 0:00:03". A plain number counts milliseconds.
std::optional<double> parse_elapsed(std::string_view text);

} // namespace iosage::workflow
