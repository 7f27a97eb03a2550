#pragma once

#include "core/file_system.h"
#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// After a run: asks Lustre, CephFS and BeeGFS for the layouts of its busiest files, and adds them to its trace.
/// That keeps those calls out of the job. A failure only leaves the layouts unknown.
void record_layouts(const std::vector<std::string>& files, unsigned threads = 0);

/// The fields of the notes for one file, one for each component.
std::vector<std::string> layout_notes(std::string_view path, const StripeLayout& layout);

/// A layout's id is the hash of its file's path.
std::vector<StripeLayout> layouts_in(const std::vector<NodeIndex>& nodes);

} // namespace iosage::iotrace
