#pragma once

namespace iosage::trace {

struct Executable {
    bool exists;
    /// Why no library can be preloaded into it: "static", "set-uid" or "32-bit". Null if one can.
    const char* obstacle;
};

/// With `search`, a name without a slash is looked up in PATH.
Executable examine_program(const char* program, bool search);

} // namespace iosage::trace
