#pragma once

#include <cstddef>

#include "formats/dftracer/record.h"

namespace iosage::dftracer {

/// How far the scanner may read past the end of a line.
inline constexpr std::size_t scanner_padding = 16;

/// Scans the object that starts at `text`, in a line that ends with LF. Returns where the object ends, or null if it
/// is malformed.
///
/// This is not a JSON parser, because DFTracer does not escape its strings: a backslash stands for itself, and a quote
/// closes a string only if the next key or the end of the object follows.
const char* scan_record(const char* text, Record& record);

} // namespace iosage::dftracer
