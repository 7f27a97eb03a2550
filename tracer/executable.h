#pragma once

namespace iosage::tracer {

/// Why no library can be preloaded into a program: "static", "set-uid" or "32-bit". Null if one can, or if the
/// program is not there. With `search`, a name without a slash is looked up in PATH.
const char* obstacle_to_tracing(const char* program, bool search);

} // namespace iosage::tracer
