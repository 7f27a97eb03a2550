#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// Adds the commands that shells have started, and gives each process the number of the one that it belongs to.
void add_commands(std::vector<NodeIndex>& nodes, SampledRun& run);

/// Adds what the notes say of data sets and source lines. The commands must be there.
void add_notes(const std::vector<NodeIndex>& nodes, SampledRun& run);

/// Adds the source lines and the gzip files of `run` to a finished trace, so that they outlast the files
/// that they were read from.
void record_places(const std::string& trace_file, const SampledRun& run);

/// Adds notes to a finished trace, outside its budget.
void append_notes(const std::string& trace_file, const std::vector<std::string>& notes);

} // namespace iosage::iotrace
