#pragma once

#include "formats/syscalls/call_record.h"

namespace iosage::syscalls {

/// Eleven fields, of which the paths may hold commas. The record points into the line. False if it is no call.
bool parse_raw_line(std::string_view line, CallRecord& record);

} // namespace iosage::syscalls
