#pragma once

#include "base/json_writer.h"
#include "workflow/snapshot.h"

namespace iosage::workflow {

struct Annotation {
    std::string bottleneck;
    /// Each "name: value".
    std::vector<std::string> key_signals;
};

/// A snapshot as a file holds it: as given, and not yet completed.
struct StoredSnapshot {
    /// Empty if it has none.
    std::string id;
    Snapshot snapshot;
    std::optional<Annotation> annotation;
};

/// One JSON object, a list of them, or one on each line. A metric counts in whichever table it stands.
std::vector<StoredSnapshot> read_snapshots(std::string_view bytes, const std::string& source);

/// In the layout that `read_snapshots` reads, with a list of the metrics that are `estimated`.
void write_snapshot(JsonWriter& json, const Snapshot& snapshot);
/// The same for a file, with the layout's version.
std::string snapshot_line(const Snapshot& snapshot);
/// The metric's value, or null.
void write_reading(JsonWriter& json, const Snapshot& snapshot, MetricName name);

} // namespace iosage::workflow
