#pragma once

#include "formats/syscalls/call_record.h"
#include "formats/syscalls/samples.h"

namespace iosage::exporting {

using syscalls::CallRecord;

/// The calls of a part of any trace, each process's in the order in which they returned. Memory stays bounded:
/// what must be sorted and is large goes through a temporary file.
PartReport read_records(const Trace& trace, std::size_t part, Catalogue& catalogue, const syscalls::RecordSink& sink);

/// Those of all parts, one after another. Returns the trace's warnings, and one for each kind of damage.
std::vector<std::string> read_all_records(const Trace& trace, const syscalls::RecordSink& sink);

std::vector<std::string> warnings_of(const Trace& trace, std::vector<PartReport> reports);

/// The files of dstat and nvidia-smi, which only a system-call trace has.
std::span<const syscalls::TraceFile> sample_files_of(const Trace& trace);

void read_samples(const Trace& trace, syscalls::SampleKind kind, const syscalls::SampleSink& sink);

/// The Unix time that the trace's events count from, or 0 if it does not say.
Nanoseconds origin_of(const Trace& trace);

} // namespace iosage::exporting
