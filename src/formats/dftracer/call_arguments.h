#pragma once

#include "core/events.h"
#include "formats/dftracer/record.h"

namespace iosage::dftracer {

/// Sets an event's size, offset, descriptor and flags from the arguments of its call; its count must be set already.
/// Returns false if the size is no number or passes the limit.
bool read_call_arguments(const Record& record, const Call& call, Event& event);

} // namespace iosage::dftracer
