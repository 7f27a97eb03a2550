#pragma once

#include <string_view>

namespace iosage::tracer {

/// Our own version of a function that this libc is too old to export, or null. Java and others ask the loader for
/// such a function, find our wrapper, and then rely on it.
void* substitute_for(std::string_view name);

} // namespace iosage::tracer
