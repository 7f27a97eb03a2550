#pragma once

#include "core/events.h"
#include "formats/dftracer/hashes.h"

namespace iosage::dftracer {

inline constexpr std::string_view no_arguments_warning =
    "the trace has only the names and times of calls, without files or sizes; record it again with "
    "DFTRACER_INC_METADATA=1";

struct PartSettings {
    /// The length of the file's unit of time.
    Nanoseconds unit = 1;
    Nanoseconds origin = 0;
    /// False if the trace as a whole carries the warning.
    bool warns_of_no_arguments = true;
};

/// Turns the records of one file into events.
PartReport read_events(const InputFile& file, const PartSettings& settings, const TraceHashes& hashes,
                       Catalogue& catalogue, const EventSink& sink);

} // namespace iosage::dftracer
